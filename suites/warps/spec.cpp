#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "kit/spec/cycles.hpp"
#include "kit/spec/derivations.hpp"
#include "kit/spec/titles.hpp"
#include "suites/warps/layout.hpp"

namespace warpgauge::warps_suite {
namespace {

// As many launches of this grid as one series holds.
constexpr std::int64_t kBlocks = 8;
constexpr std::int64_t kBlockWarps = 4;
constexpr std::size_t kLaunchWarps = kBlocks * kBlockWarps;
constexpr std::size_t kLaunches = kMostSamples / kLaunchWarps;

constexpr std::int64_t kMostWarps = 16;
constexpr std::size_t kSamples = 9;

Workload workload(const std::optional<Device>&, const Options&) {
  Workload planned;
  for (const char* name : {"smid", "warpid", "start_order"}) {
    planned.push_back({name,
                       {},
                       {{"blocks", kBlocks}, {"warps_per_block", kBlockWarps}},
                       kLaunches * kLaunchWarps,
                       Timer::none});
  }
  const auto work_of = [](std::int64_t warps) {
    return Params{{"multiply_adds", warps * kLanes * kChains * kChainLength}, {"seed", kSeed}};
  };
  for (const std::int64_t count : {1, 2, 4}) {
    planned.push_back(
        {"four_warps", {{"sub_partitions", count}}, work_of(4), kSamples, Timer::cycles});
  }
  for (std::int64_t warps = 1; warps <= kMostWarps; ++warps) {
    planned.push_back({"every_warp", {{"warps", warps}}, work_of(warps), kSamples, Timer::cycles});
  }
  return planned;
}

/// One launch's part of a series that has a value for each warp of each launch.
std::span<const std::int64_t> launch_of(const Series& series, std::size_t launch) {
  if (series.samples.size() != kLaunches * kLaunchWarps) throw NoValue{"launches are missing"};
  return std::span{series.samples}.subspan(launch * kLaunchWarps, kLaunchWarps);
}

/// The share of the later launches that equal the first in all these series.
Derivation repeats(std::vector<std::string> names) {
  return [names = std::move(names)](const Evidence& evidence) {
    double equal = 0;
    for (std::size_t launch = 1; launch < kLaunches; ++launch) {
      equal += std::ranges::all_of(names, [&](const std::string& name) {
        const Series& series = evidence.one(name);
        return std::ranges::equal(launch_of(series, launch), launch_of(series, 0));
      });
    }
    return Metric{.value = 100 * equal / (kLaunches - 1)};
  };
}

Metric warpid_matches(const Evidence& evidence) {
  double matches = 0;
  std::int64_t warp = 0;
  for (const std::int64_t slot : evidence.one("warpid").samples) {
    matches += slot == warp++ % kBlockWarps;
  }
  return {.value = 100 * matches / static_cast<double>(warp)};
}

Metric slowdown(const Evidence& evidence) {
  const double spread_out = median_of(evidence.one("four_warps", {{"sub_partitions", 4}}));
  return sweep("four_warps", scaled_by(1 / spread_out), Pick::first)(evidence);
}

double per_cycle(const Series& series, double cycles) {
  return param(series.work, "multiply_adds") / cycles;
}

Metric imbalance(const Evidence& evidence) {
  std::vector<Point> points = sweep("every_warp", per_cycle, Pick::last)(evidence).points;
  std::vector<Point> filled = points;
  std::erase_if(filled,
                [](const Point& point) { return param(point.at, "warps") < kSubPartitions; });
  Metric metric = metric_of(std::move(filled), Pick::lowest);
  metric.points = std::move(points);
  return metric;
}

/// The FP32 lanes of one SM. The figure is in cycles, so no clock rate blurs the limit.
std::optional<Limit> lanes_of(const Machine& machine) {
  const Limits& limits = machine.limits;
  if (!machine.gpu || !limits.fp32_tflops || !limits.sm_clock_ghz) return std::nullopt;
  const double lanes = 1e3 * limits.fp32_tflops->peak / 2 / limits.sm_clock_ghz->peak /
                       static_cast<double>(machine.gpu->sm_count);
  return Limit{lanes, 1.02 * lanes};
}

MetricSpec throughput(std::string key, std::string summary, std::string axis, Derivation derive) {
  return {.key = std::move(key),
          .summary = std::move(summary),
          .unit = "FMA/cycle",
          .axis = std::move(axis),
          .family = "Throughput of one SM",
          .bound = {Bound::Side::ceiling, "the FP32 lanes of an SM", lanes_of},
          .derive = std::move(derive)};
}

MetricSpec share(std::string key, std::string summary, Derivation derive) {
  return {.key = std::move(key),
          .summary = std::move(summary),
          .unit = "%",
          .better = Better::neither,
          .family = "Placement",
          .bound = unbounded("CUDA promises no placement, so any share can be true"),
          .derive = std::move(derive)};
}

void check_start_orders(const Series& series, Findings& findings) {
  Samples places(kLaunchWarps);
  std::iota(places.begin(), places.end(), 0);
  for (std::size_t launch = 0; launch < kLaunches; ++launch) {
    if (std::ranges::is_permutation(launch_of(series, launch), places)) continue;
    findings.push_back({Code::inconsistent, series.name, "each warp in a place of its own",
                        fmt::format("launch {} with a place missing", launch + 1)});
    return;
  }
}

Findings cross_check(const Evidence& evidence, const Machine& machine) {
  Findings findings;
  check_start_orders(evidence.one("start_order"), findings);
  cross_check_cycles(evidence, machine, "four_warps", findings);
  cross_check_cycles(evidence, machine, "every_warp", findings);
  if (const double ratio = slowdown(evidence).value; ratio < 0.9 || ratio > 1.1 * kSubPartitions) {
    findings.push_back({Code::suite_caveat, "slowdown",
                        "four warps that take turns to need 1 to 4 times as long",
                        fmt::format("{:.2f} times, as if other work shared the SM", ratio)});
  }
  return findings;
}

std::vector<MetricSpec> metrics() {
  return {{.key = "slowdown",
           .summary = "Four warps' time on one sub-partition over their time on four",
           .unit = "x",
           .axis = "sub_partitions",
           .better = Better::neither,
           .family = "Sharing a sub-partition",
           .headline = true,
           .bound = unbounded("it is a ratio of points of four_warps, which are bounded"),
           .derive = slowdown},
          throughput("four_warps", "Four warps, at one on each sub-partition", "sub_partitions",
                     sweep("four_warps", per_cycle, Pick::last)),
          throughput("imbalance", "A block of 1 to 16 warps, at the worst count from 4 up", "warps",
                     imbalance),
          share("placement_repeats",
                "Launches in which every warp has the SM and slot that it had in the first",
                repeats({"smid", "warpid"})),
          share("sm_repeats", "Launches in which every warp has the SM that it had in the first",
                repeats({"smid"})),
          share("order_repeats", "Launches whose warps start in the order of the first",
                repeats({"start_order"})),
          share("warpid_matches", "Warps whose %warpid equals threadIdx.x / 32", warpid_matches)};
}

std::map<std::string, std::string> titles() {
  return {{"slowdown", "Slowdown of warps that share a scheduler"},
          {"four_warps", "Speed of four warps"},
          {"imbalance", "Speed of a block with uneven warps"},
          {"placement_repeats", "Launches that repeat every warp's slot"},
          {"sm_repeats", "Launches that repeat every warp's SM"},
          {"order_repeats", "Launches that repeat the order of warps"},
          {"warpid_matches", "Warps whose slot matches their index"}};
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  return {
      {.name = "warps",
       .group = "microbench",
       .summary = "Where warps run, and what their placement costs",
       .lesson =
           "CUDA promises nothing about where a warp runs or in what order, yet placement costs. "
           "An SM is four sub-partitions, each with its own scheduler and lanes, and a warp "
           "stays on one. Busy warps that share one take turns while the others idle, so a "
           "block is as slow as its fullest sub-partition.",
       .uses_one_queue = true,
       .workload = workload,
       .metrics = with_titles(metrics(), titles()),
       .cross_check = cross_check}};
}

}  // namespace warpgauge::warps_suite
