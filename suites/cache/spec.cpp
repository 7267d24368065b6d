#include <fmt/format.h>

#include <algorithm>

#include "hardware/architectures.hpp"
#include "kit/spec/cycles.hpp"
#include "kit/spec/derivations.hpp"
#include "kit/spec/titles.hpp"
#include "suites/cache/levels.hpp"
#include "suites/cache/workload.hpp"
#include "support/numbers.hpp"

namespace warpgauge::cache_suite {
namespace {

/// L2's bandwidth also depends on which of its slices and SMs a card was left with.
constexpr double kL2TolerancePercent = 15;

double per_step(const Series& series, double sample) {
  return sample / param(series.work, "steps");
}

Metric latency_sweep(const Evidence& evidence) {
  return sweep("chase", per_step, Pick::last)(evidence);
}

LatencyCurve curve_of(const Evidence& evidence) {
  if (!evidence.gpu) throw NoValue{"there is no GPU"};
  return {latency_sweep(evidence).points, static_cast<double>(evidence.gpu->l2_bytes)};
}

Derivation latency_of(Point (*find_level)(const LatencyCurve&)) {
  return [=](const Evidence& evidence) {
    const Point level = find_level(curve_of(evidence));
    return Metric{.value = level.value, .spread_percent = level.spread_percent};
  };
}

Metric dram_latency_ns(const Evidence& evidence) {
  const Series& series = evidence.one("chase", dram_level(curve_of(evidence)).at);
  return {.value = per_step(series, param(series.seen, "median_ns"))};
}

// The fastest GPUs take 20 cycles in an SM, 190 to L2 and 400 to DRAM. A slow SM clock makes the
// way to DRAM fewer cycles long, so these limits are far below that.
Bound sm_hit_bound() {
  return at_least(12, 4, "a load that waits for the load before");
}

Bound l2_hit_bound() {
  return at_least(80, 30, "a load that leaves the SM");
}

Bound dram_bound() {
  return at_least(120, 40, "a load from DRAM");
}

/// A chain cannot be faster than the smallest level that could hold it.
Bound bound_at_footprint(const Params& at) {
  const auto bytes = static_cast<std::int64_t>(param(at, "footprint_bytes"));
  Bound bound = bytes < 4 * kLargestL1Bytes ? sm_hit_bound() : l2_hit_bound();
  bound.basis = "the fastest level that could hold this footprint";
  bound.limit = [=, in_cache = bound.limit](const Machine& machine) {
    const bool past_l2 =
        machine.gpu && bytes >= std::max(3 * machine.gpu->l2_bytes, 4 * kLargestL1Bytes);
    return past_l2 ? dram_bound().limit(machine) : in_cache(machine);
  };
  return bound;
}

MetricSpec latency(std::string key, std::string summary, Bound bound, Derivation derive) {
  return {.key = std::move(key),
          .summary = std::move(summary),
          .unit = "cycles",
          .better = Better::lower,
          .family = "Latency by level",
          // The spread is that between SMs, which lie at different distances from L2.
          .noisy_above_percent = 25,
          .bound = std::move(bound),
          .derive = std::move(derive)};
}

MetricSpec latency_by_footprint() {
  MetricSpec metric = latency("latency", "A step of a random chain, at the largest footprint",
                              dram_bound(), latency_sweep);
  metric.family = "Latency by footprint";
  metric.axis = "footprint_bytes";
  metric.point_bound = bound_at_footprint;
  return metric;
}

MetricSpec latency_in_ns() {
  MetricSpec metric = latency("dram_latency_ns", "A load from DRAM, in nanoseconds",
                              at_least(100, 30, "a load from DRAM"), dram_latency_ns);
  metric.unit = "ns";
  metric.family = "Latency of DRAM";
  return metric;
}

MetricSpec size(std::string key, std::string summary, double (*find_size)(const LatencyCurve&)) {
  return {.key = std::move(key),
          .summary = std::move(summary),
          .unit = "bytes",
          .better = Better::neither,
          .family = "Cache sizes",
          .bound = unbounded("it is one of the footprints that the workload tries"),
          .derive = [=](const Evidence& evidence) {
            return Metric{.value = find_size(curve_of(evidence))};
          }};
}

/// Bytes an SM and cycle. Empty for an architecture that this version does not know.
using Width = std::optional<Limit> (*)(const Gpu&);

std::optional<Limit> shared_width(const Gpu& gpu) {
  const Architecture* const architecture = find_architecture(gpu);
  if (architecture == nullptr) return std::nullopt;
  const double bytes = architecture->l1_bytes_per_clock;
  // Only Hopper's figure was measured, so elsewhere only twice the published one is impossible.
  return Limit{bytes, bytes * (architecture->capability == 90 ? 1.05 : 2)};
}

/// Before Volta, and on later consumer chips, L1 may have only a part of shared memory's width.
std::optional<Limit> l1_width(const Gpu& gpu) {
  std::optional<Limit> width = shared_width(gpu);
  if (width) {
    width->nominal =
        capability_of(gpu) < 70 || nearest_architecture(gpu).market != Market::data_centre;
  }
  return width;
}

/// L2's own peak depends on its slices and its clock, and no driver reports the slices. But no SM
/// takes in more than this.
std::optional<Limit> l2_width(const Gpu& gpu) {
  if (find_architecture(gpu) == nullptr) return std::nullopt;
  return Limit{capability_of(gpu) < 100 ? 64.0 : 128.0, 160, /*nominal=*/true};
}

Bound per_clock_bound(Width width, std::string basis) {
  return {Bound::Side::ceiling, std::move(basis),
          [=](const Machine& machine) { return machine.gpu ? width(*machine.gpu) : std::nullopt; }};
}

Bound bandwidth_bound(Width width, std::string basis) {
  return {Bound::Side::ceiling, std::move(basis),
          [=](const Machine& machine) -> std::optional<Limit> {
            const std::optional<Limit>& ghz = machine.limits.sm_clock_ghz;
            const std::optional<Limit> bytes = machine.gpu ? width(*machine.gpu) : std::nullopt;
            if (!ghz || !bytes) return std::nullopt;
            return Limit{bytes->peak * ghz->peak, bytes->impossible * ghz->impossible,
                         bytes->nominal || ghz->nominal}
                .scaled(static_cast<double>(machine.gpu->sm_count));
          }};
}

MetricSpec bandwidth(std::string key, std::string summary, std::string series, Bound bound) {
  return {.key = std::move(key),
          .summary = std::move(summary),
          .unit = "GB/s",
          .family = "Cache bandwidth",
          .tolerance_percent = kGpuTolerancePercent,
          .bound = std::move(bound),
          .derive = single(std::move(series), giga_per_second("moved_bytes"))};
}

MetricSpec per_clock(std::string key, std::string summary, std::string series, Bound bound) {
  const auto bytes_per_cycle = [](const Series& read, double cycles) {
    return param(read.work, "bytes_per_sm") / cycles;
  };
  return {.key = std::move(key),
          .summary = std::move(summary),
          .unit = "bytes/SM/cycle",
          .family = "Cache bandwidth for each SM and cycle",
          .tolerance_percent = kGpuTolerancePercent,
          .bound = std::move(bound),
          .derive = single(std::move(series), bytes_per_cycle)};
}

std::vector<MetricSpec> metrics() {
  MetricSpec l1 = bandwidth("l1_bandwidth", "All SMs reading 16 KiB that stays in L1", "l1_read",
                            bandwidth_bound(l1_width, "the width of each SM's L1"));
  l1.roof = Roof{Roof::Kind::bandwidth, "L1"};
  MetricSpec l2 = bandwidth("l2_bandwidth", "All SMs reading a third of L2, bypassing L1",
                            "l2_read", bandwidth_bound(l2_width, "each SM's connection to L2"));
  l2.roof = Roof{Roof::Kind::bandwidth, "L2"};
  l2.headline = true;
  l2.tolerance_percent = kL2TolerancePercent;
  return {
      bandwidth("shared_bandwidth", "All SMs reading shared memory", "shared_read",
                bandwidth_bound(shared_width, "the width of each SM's shared memory")),
      l1,
      l2,
      per_clock("shared_per_clock", "One SM reading shared memory", "shared_read_cycles",
                per_clock_bound(shared_width, "the width of an SM's shared memory")),
      per_clock("l1_per_clock", "One SM reading from L1", "l1_read_cycles",
                per_clock_bound(l1_width, "the width of an SM's L1")),
      latency_by_footprint(),
      latency("shared_latency", "A load from an array in shared memory, by index", sm_hit_bound(),
              single("shared_chase", per_step)),
      latency("l1_latency", "A load that hits L1", sm_hit_bound(), latency_of(l1_level)),
      latency("l2_latency", "A load that hits L2, or its near part where it has two",
              l2_hit_bound(), latency_of(l2_level)),
      latency("l2_far_latency", "A load in a chain that needs both parts of L2", l2_hit_bound(),
              latency_of(far_l2_level)),
      latency("dram_latency", "A load that misses every cache", dram_bound(),
              latency_of(dram_level)),
      latency_in_ns(),
      size("l1_size", "The largest footprint that L1 holds", l1_size_bytes),
      size("l2_size", "The largest footprint that L2 holds, or its near part where it has two",
           l2_size_bytes),
      size("l2_far_size", "The largest footprint that both parts of L2 hold", far_l2_size_bytes)};
}

/// A longer chain is never much faster, unless the shorter one was disturbed.
void cross_check_rising(const LatencyCurve& curve, Findings& findings) {
  constexpr double kMostFall = 1.3;
  const auto slower = std::ranges::adjacent_find(
      curve.points,
      [](const Point& one, const Point& next) { return one.value > kMostFall * next.value; });
  if (slower == curve.points.end()) return;
  findings.push_back({Code::suite_caveat, label_of("chase", slower->at),
                      fmt::format("no more than the {:.0f} cycles a step of the next footprint",
                                  std::next(slower)->value),
                      fmt::format("{:.0f}, so other work probably interrupted it", slower->value)});
}

/// Even the near half of L2 holds a third of the whole, unless others use it too.
void cross_check_l2_size(const LatencyCurve& curve, Findings& findings) {
  double measured_bytes = 0;
  try {
    measured_bytes = l2_size_bytes(curve);
  } catch (const NoValue&) {
    return;  // The metric is skipped, with the reason.
  }
  if (measured_bytes >= curve.reported_l2_bytes * 0.3) return;
  findings.push_back({Code::suite_caveat, "l2_size",
                      "about a half or all of the " +
                          bytes_text(static_cast<std::int64_t>(curve.reported_l2_bytes)) +
                          " that CUDA reports",
                      bytes_text(static_cast<std::int64_t>(measured_bytes)) +
                          ", so l2_bandwidth may include reads from DRAM"});
}

void cross_check_l2_beats_dram(const Evidence& evidence, const Machine& machine,
                               Findings& findings) {
  const std::optional<Limit>& dram = machine.limits.memory_gbs;
  const double gbs = single("l2_read", giga_per_second("moved_bytes"))(evidence).value;
  if (!dram || dram->nominal || gbs >= dram->peak) return;
  findings.push_back({Code::suite_caveat, "l2_bandwidth",
                      fmt::format("more than the {:.0f} GB/s of the memory bus", dram->peak),
                      fmt::format("{:.0f} GB/s", gbs)});
}

Findings cross_check(const Evidence& evidence, const Machine& machine) {
  Findings findings;
  for (const char* name : {"shared_chase", "chase", "shared_read_cycles", "l1_read_cycles"}) {
    if (evidence.has(name)) cross_check_cycles(evidence, machine, name, findings);
  }
  const LatencyCurve curve = curve_of(evidence);
  cross_check_rising(curve, findings);
  cross_check_l2_size(curve, findings);
  cross_check_l2_beats_dram(evidence, machine, findings);
  return findings;
}

std::map<std::string, std::string> titles() {
  return {{"shared_bandwidth", "Shared memory bandwidth"},
          {"l1_bandwidth", "L1 cache bandwidth"},
          {"l2_bandwidth", "L2 cache bandwidth"},
          {"shared_per_clock", "Shared memory bandwidth per clock"},
          {"l1_per_clock", "L1 cache bandwidth per clock"},
          {"latency", "Load latency by footprint"},
          {"shared_latency", "Shared memory latency"},
          {"l1_latency", "L1 cache latency"},
          {"l2_latency", "L2 cache latency"},
          {"l2_far_latency", "L2 cache latency, both parts"},
          {"dram_latency", "Memory latency"},
          {"dram_latency_ns", "Memory latency as a time"},
          {"l1_size", "L1 cache size"},
          {"l2_size", "L2 cache size"},
          {"l2_far_size", "L2 cache size, both parts"}};
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  return {{.name = "cache",
           .group = "microbench",
           .summary = "Latency, size and bandwidth of shared memory, L1 and L2",
           .lesson =
               "Each level of memory is several times slower than the one before it, in latency "
               "and in bandwidth. A kernel that uses its data more than once should therefore "
               "work in tiles that fit shared memory or L1, and order those tiles so that what "
               "they have in common stays in L2.",
           .notes = {"On GPUs whose L2 has two parts, l2_size is the part next to an SM, about "
                     "half of what the data sheet gives."},
           .workload = workload,
           .metrics = with_titles(metrics(), titles()),
           .cross_check = cross_check}};
}

}  // namespace warpgauge::cache_suite
