#include "analysis/circumstances.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/figures.hpp"
#include "hardware/identity.hpp"
#include "support/text.hpp"
#include "validator/conditions.hpp"

namespace warpgauge {
namespace {

using Reading = std::optional<std::int64_t>;

struct Disturbance {
  Code code;
  const char* text;  ///< With the evidence as {0} and the suites as {1}.
  std::vector<Subject> slows;
};

const std::vector<Disturbance>& known_disturbances() {
  static const std::vector<Disturbance> known{
      {Code::busy_gpu,
       "Another process was using the GPU during {1} ({0} seen). Stop it and run again.",
       {Subject::gpu, Subject::link, Subject::host}},
      {Code::throttled,
       "The GPU was throttled during {1} ({0}). Check its cooling and its power supply.",
       {Subject::gpu}},
      {Code::display_attached,
       "The GPU was driving a display during {1}.",
       {Subject::gpu, Subject::host}},
      {Code::busy_host,
       "The host was busy during {1} ({0}).",
       {Subject::link, Subject::host, Subject::cpu}},
      {Code::cpu_quota,
       "The host's CPUs were rationed during {1} ({0}).",
       {Subject::host, Subject::cpu}},
  };
  return known;
}

std::optional<std::string> evidence_of(Code code, const SuiteConditions& conditions,
                                       const Host& host) {
  for (const Conditions* readings : {&conditions.during, &conditions.before}) {
    for (const Finding& warning : condition_warnings(*readings, host, "")) {
      if (warning.code == code) return warning.found;
    }
  }
  return std::nullopt;
}

/// The middle one of the peers that know it.
template <class Field>
Reading usual(const std::vector<RunEntry>& peers, Field field) {
  std::vector<std::int64_t> known;
  for (const RunEntry& peer : peers) {
    if (const Reading reading = peer.gpu.*field) known.push_back(*reading);
  }
  std::ranges::sort(known);
  return known.empty() ? Reading{} : known[known.size() / 2];
}

void add_link_handicaps(std::vector<Circumstance>& found, const Gpu& gpu,
                        const std::vector<RunEntry>& peers) {
  if (gpu.coherent_link.value_or(false) || gpu.integrated) return;
  const Reading width = std::max(usual(peers, &Gpu::pcie_width), gpu.pcie_max_width);
  if (gpu.pcie_width && gpu.pcie_width < width) {
    found.push_back({"narrow_link",
                     fmt::format("The link is narrow: PCIe x{}, where this GPU can have x{}. Check "
                                 "its slot and any riser.",
                                 *gpu.pcie_width, *width),
                     {Subject::link}});
  }
  const Reading generation = std::max(usual(peers, &Gpu::pcie_generation), gpu.pcie_max_generation);
  if (gpu.pcie_generation && gpu.pcie_generation < generation) {
    found.push_back({"old_link",
                     fmt::format("The link is old: PCIe {}, where this GPU can have PCIe {}. Check "
                                 "its slot and the host's firmware settings.",
                                 *gpu.pcie_generation, *generation),
                     {Subject::link}});
  }
}

void add_clock_handicap(std::vector<Circumstance>& found, std::string_view name, std::int64_t khz,
                        Reading usual_khz) {
  constexpr std::int64_t kLowPercent = 95;
  if (khz * 100 >= usual_khz.value_or(0) * kLowPercent) return;
  found.push_back({"low_clock",
                   fmt::format("The {} clock is {} MHz, where its peers have {} MHz.", name,
                               khz / 1000, *usual_khz / 1000),
                   {Subject::gpu}});
}

}  // namespace

bool Circumstance::explains(const SuiteSpec& suite, const MetricSpec& metric) const {
  return std::ranges::count(slows, metric.subject) > 0 &&
         (suites.empty() || std::ranges::count(suites, suite.name) > 0);
}

std::vector<Circumstance> disturbances_of(const Results& results) {
  const std::vector<SuiteFigures> suites = figures_of(results);
  std::vector<Circumstance> found;
  for (const auto& [code, text, slows] : known_disturbances()) {
    std::vector<std::string> touched;
    std::optional<std::string> first_evidence;
    for (const SuiteFigures& suite : suites) {
      const auto evidence =
          evidence_of(code,
                      without_expected_throttling(suite.result->conditions, suite.result->telemetry,
                                                  *suite.spec, results.gpu),
                      results.host);
      if (evidence) touched.push_back(suite.spec->name);
      if (!first_evidence) first_evidence = evidence;
    }
    if (!first_evidence) continue;
    const std::string when = touched.size() == suites.size() ? "the run" : joined(touched, ", ");
    found.push_back(
        {name_of(code), fmt::format(fmt::runtime(text), *first_evidence, when), slows, touched});
  }
  return found;
}

std::vector<Circumstance> handicaps_of(const Gpu& gpu, const std::vector<RunEntry>& peers) {
  std::vector<Circumstance> found;
  if (is_power_capped(gpu)) {
    found.push_back({"power_capped",
                     fmt::format("The GPU has a power cap of {} W, where its default is {} W. Its "
                                 "owner can lift it with nvidia-smi --power-limit.",
                                 *gpu.power_limit_mw / 1000, *gpu.default_power_limit_mw / 1000),
                     {Subject::gpu}});
  }
  if (const auto profile = mig_profile_of(gpu)) {
    found.push_back({"mig_slice",
                     fmt::format("This is a MIG slice ({}), not a whole GPU. It shares the card's "
                                 "power and link with the other slices, and its peers are slices "
                                 "of the same size.",
                                 *profile),
                     {Subject::gpu, Subject::link}});
  }
  if (gpu.virtualization == "vgpu") {
    found.push_back({"vgpu",
                     "This is a vGPU, which takes turns with other guests.",
                     {Subject::gpu, Subject::link}});
  }
  if (gpu.ecc.value_or(false) && usual(peers, &Gpu::ecc) == 0) {
    found.push_back({"ecc",
                     "ECC is on, where its peers have it off. That costs GDDR memory bandwidth.",
                     {Subject::gpu}});
  }
  add_clock_handicap(found, "SM", gpu.sm_clock_khz, usual(peers, &Gpu::sm_clock_khz));
  add_clock_handicap(found, "memory", gpu.memory_clock_khz, usual(peers, &Gpu::memory_clock_khz));
  add_link_handicaps(found, gpu, peers);
  return found;
}

}  // namespace warpgauge
