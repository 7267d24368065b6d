#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "validator/rules.hpp"

namespace warpgauge {
namespace {

/// The GPU's clock and the host's are different crystals, and a guest's may be slewed.
constexpr double kClockTolerance = 1.02;
/// For cycles on an architecture whose limits are unknown.
constexpr double kFastestConceivableGhz = 10;

/// The least time that all samples of a series can have taken.
double least_total_ns(const SuiteRun& run, const Series& series) {
  if (series.kind == SampleKind::values) return 0;
  const double total = std::accumulate(
      series.samples.begin(), series.samples.end(), 0.0,
      [](double sum, std::int64_t sample) { return sum + static_cast<double>(sample); });
  if (series.kind == SampleKind::ns) return total;
  const std::optional<Limit>& clock = run.machine.limits.sm_clock_ghz;
  return total / (clock ? clock->impossible : kFastestConceivableGhz);
}

void validate_fastest_sample(const SuiteRun& run, const Measured& measured, Findings& findings) {
  const Series& series = *measured.series;
  if (series.kind == SampleKind::values) return;
  const std::string place = place_in(run.log, series.line);
  const std::string label = label_of(series.name, series.at);
  const std::int64_t fastest = std::ranges::min(series.samples);
  if (fastest == 0) {
    findings.push_back({Code::impossible, place, label + " to take time", "a sample of 0"});
    return;
  }
  const std::optional<Limit>& link = run.machine.limits.link_gbs;
  const double gbs =
      static_cast<double>(measured.planned.link_bytes) / static_cast<double>(fastest);
  if (link && gbs > link->impossible) {
    findings.push_back(
        {Code::impossible, place,
         fmt::format("{} to cross the link at {:.1f} GB/s at most", label, link->impossible),
         fmt::format("a sample at {:.1f} GB/s", gbs)});
  }
}

}  // namespace

void validate_timing(const SuiteRun& run, const std::vector<Measured>& series, Findings& findings) {
  double in_turn_ns = 0;
  double longest_ns = 0;
  for (const Measured& measured : series) {
    validate_fastest_sample(run, measured, findings);
    const double total_ns = least_total_ns(run, *measured.series);
    longest_ns = std::max(longest_ns, total_ns);
    if (!measured.planned.overlaps) in_turn_ns += total_ns;
  }
  const double spin_ns = run.block.device ? static_cast<double>(run.block.device->spin_ns) : 0;
  const double needed_ns = spin_ns + std::max(in_turn_ns, longest_ns);
  const auto wall_ns = static_cast<double>(run.block.outcome.wall_ns);
  if (needed_ns > wall_ns * kClockTolerance) {
    findings.push_back({Code::wall_time, run.place(),
                        fmt::format("samples that fit into the suite's {:.3f} s", wall_ns / 1e9),
                        fmt::format("{:.3f} s of them", needed_ns / 1e9)});
  }
}

}  // namespace warpgauge
