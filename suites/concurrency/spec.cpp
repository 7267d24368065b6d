#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "hardware/architectures.hpp"
#include "kit/spec/derivations.hpp"
#include "kit/spec/titles.hpp"

namespace warpgauge::concurrency_suite {
namespace {

constexpr std::int64_t kBufferBytes = 128 * kMiB;
constexpr std::int64_t kElements = kBufferBytes / 4;
constexpr std::int64_t kMostStreams = 16;
/// The first copy in and the last copy out overlap with nothing, so slices must be small.
constexpr std::int64_t kSlicesPerStream = 4;

/// The kernel's time at each point of the sweep, in eighths of a copy's over the usual link. The
/// speedup has a sharp peak where they are about equal, so the points are dense there.
constexpr std::array<std::int64_t, 12> kEighths{1, 2, 4, 6, 8, 9, 10, 11, 12, 16, 32, 96};
constexpr std::int64_t kBalanced = 8;

/// The multiply-adds on each element that take an eighth of a copy's time over the usual link.
std::int64_t operations_per_eighth(const Device& device) {
  constexpr double kIntegerLanes = 64;
  const double per_ns = static_cast<double>(device.sm_count) * kIntegerLanes *
                        static_cast<double>(device.sm_clock_khz) / 1e6;
  const double element_ns = 4 / nearest_architecture(device).usual_link_gbs;
  return std::llround(std::clamp(per_ns * element_ns / kBalanced, 1.0, 1e6));
}

Workload workload(const std::optional<Device>& device, const Options&) {
  Workload planned;
  for (const char* name : {"h2d", "d2h"}) {
    planned.push_back({.name = name,
                       .work = {{"buffer_bytes", kBufferBytes}, {"seed", kSeed}},
                       .count = 25,
                       .link_bytes = kBufferBytes});
  }
  for (const std::int64_t eighths : kEighths) {
    Planned series{.name = "kernel",
                   .at = {{"operations", eighths * operations_per_eighth(device.value())}},
                   .work = {{"buffer_bytes", kBufferBytes}, {"eighths", eighths}, {"seed", kSeed}},
                   .count = 3,
                   .earlier_count = eighths > 2 * kBalanced ? 3 : 5};
    planned.push_back(series);
    series.name = "serial";
    series.link_bytes = kBufferBytes;
    planned.push_back(series);
    series.name = "overlapped";
    for (std::int64_t streams = 1; streams <= kMostStreams; streams *= 2) {
      series.at["streams"] = streams;
      series.work["slices"] = streams * kSlicesPerStream;
      planned.push_back(series);
    }
  }
  return planned;
}

double milliseconds(const Series&, double ns) {
  return ns / 1e6;
}

/// The series of this name with the same work for each element as `other`.
const Series& at_same_work(const Evidence& evidence, std::string_view name, const Series& other) {
  Params at = other.at;
  at.erase("streams");
  return evidence.one(name, at);
}

/// A sweep whose value is its last point at the balanced work. The peak would move from run to run.
Derivation at_balance(std::string name) {
  return [name = std::move(name)](const Evidence& evidence) {
    std::vector<Point> balanced;
    for (const Series* series : evidence.all(name)) {
      if (param(series->work, "eighths") != kBalanced) continue;
      balanced.push_back(point_of(*series, milliseconds));
    }
    Metric metric = metric_of(std::move(balanced), Pick::last);
    metric.points = sweep(name, milliseconds, Pick::last)(evidence).points;
    return metric;
  };
}

Metric speedup(const Evidence& evidence) {
  const auto over_serial = [&](const Series& overlapped, double ns) {
    return median_of(at_same_work(evidence, "serial", overlapped)) / ns;
  };
  return sweep("overlapped", over_serial, Pick::highest)(evidence);
}

double longer_copy_ns(const Evidence& evidence) {
  return std::max(median_of(evidence.one("h2d")), median_of(evidence.one("d2h")));
}

Metric ideal_speedup(const Evidence& evidence) {
  const double copies_ns = median_of(evidence.one("h2d")) + median_of(evidence.one("d2h"));
  const auto over_longest_stage = [&](const Series&, double kernel_ns) {
    return (copies_ns + kernel_ns) / std::max(longer_copy_ns(evidence), kernel_ns);
  };
  return sweep("kernel", over_longest_stage, Pick::highest)(evidence);
}

double fastest_ns(const Series& series) {
  return static_cast<double>(std::ranges::min(series.samples));
}

/// The stages at their best anywhere in the run, so that a busy moment cannot make one look long.
struct BestStages {
  double copy_ns = 0;
  double operation_ns = std::numeric_limits<double>::max();

  explicit BestStages(const Evidence& evidence)
      : copy_ns(std::max(fastest_ns(evidence.one("h2d")), fastest_ns(evidence.one("d2h")))) {
    for (const Series* serial : evidence.all("serial")) {
      copy_ns = std::min(copy_ns, fastest_ns(*serial) / 2);
    }
    for (const Series* kernel : evidence.all("kernel")) {
      operation_ns = std::min(operation_ns, fastest_ns(*kernel) / param(kernel->at, "operations"));
    }
  }
};

/// A series that includes a stage cannot be faster than that stage alone. The margins are wide, as
/// clocks and the link's other users change during a run. A process that shares the GPU can slow
/// any stage throughout, so beside one this is only a warning.
void cross_check_stages(const Evidence& evidence, Findings& findings) {
  constexpr double kDoubtful = 0.85;
  constexpr double kImpossible = 0.6;
  const SuiteConditions& conditions = evidence.block.conditions;
  const bool shared =
      conditions.before.other_gpu_processes > 0 || conditions.during.other_gpu_processes > 0;
  const BestStages best{evidence};
  for (const char* name : {"serial", "overlapped"}) {
    for (const Series* series : evidence.all(name)) {
      const double stage_ns =
          std::max(best.copy_ns, best.operation_ns * param(series->at, "operations"));
      const double ns = median_of(*series);
      if (ns >= kDoubtful * stage_ns) continue;
      findings.push_back(
          {ns < kImpossible * stage_ns && !shared ? Code::inconsistent : Code::suite_caveat,
           label_of(series->name, series->at),
           fmt::format("at least the {:.3f} ms of its longest stage", stage_ns / 1e6),
           fmt::format("{:.3f} ms", ns / 1e6)});
    }
  }
}

/// No GPU has more integer lanes than FP32 lanes.
void cross_check_arithmetic(const Evidence& evidence, const Limit& fp32_tflops,
                            Findings& findings) {
  const double most_per_ns = fp32_tflops.impossible * 1e3 / 2;
  for (const Series& series : evidence.block.series) {
    if (!series.at.contains("operations")) continue;
    const double per_ns = param(series.at, "operations") * kElements / fastest_ns(series);
    if (per_ns <= most_per_ns) continue;
    findings.push_back({Code::impossible, label_of(series.name, series.at),
                        fmt::format("at most {:.0f} G multiply-adds a second", most_per_ns),
                        fmt::format("{:.0f}", per_ns)});
  }
}

void cross_check_sweep_range(const Evidence& evidence, Findings& findings) {
  const std::vector<const Series*> kernels = evidence.all("kernel");
  const double copy_ns = longer_copy_ns(evidence);
  const bool copy_bound = median_of(*kernels.back()) < copy_ns;
  if (!copy_bound && median_of(*kernels.front()) <= copy_ns) return;
  findings.push_back({Code::suite_caveat, "speedup", "a sweep from copy-bound to compute-bound",
                      fmt::format("every point {}-bound, so the peak lies outside it",
                                  copy_bound ? "copy" : "compute")});
}

Findings cross_check(const Evidence& evidence, const Machine& machine) {
  Findings findings;
  cross_check_stages(evidence, findings);
  if (machine.limits.fp32_tflops)
    cross_check_arithmetic(evidence, *machine.limits.fp32_tflops, findings);
  cross_check_sweep_range(evidence, findings);
  return findings;
}

MetricSpec copy_time(const std::string& key, std::string summary) {
  return {.key = key,
          .summary = std::move(summary),
          .unit = "ms",
          .better = Better::lower,
          .subject = Subject::link,
          .family = "Time for 128 MiB",
          .bound = unbounded("each sample is held against the link's speed"),
          .derive = single(key, milliseconds)};
}

MetricSpec swept_time(const std::string& key, const std::string& summary, Subject subject) {
  MetricSpec metric = copy_time(key, summary + ", at the work that would balance the usual link");
  metric.axis = "operations";
  // A faster GPU is given more work.
  metric.better = Better::neither;
  metric.subject = subject;
  metric.bound = unbounded("each sample is held against the arithmetic units and the link");
  metric.derive = at_balance(key);
  return metric;
}

MetricSpec ratio(std::string key, std::string summary, Bound bound, Derivation derive) {
  return {.key = std::move(key),
          .summary = std::move(summary),
          .unit = "x",
          .axis = "operations",
          .better = Better::neither,
          .subject = Subject::link,
          .family = "Speedup",
          .bound = std::move(bound),
          .derive = std::move(derive)};
}

MetricSpec measured_speedup() {
  // Other work can delay the serial run alone, so a little more than 3 is no proof of an error.
  MetricSpec metric = ratio("speedup", "Serial time over overlapped time, at its peak",
                            at_most(3, 12, "there are three stages to overlap"), speedup);
  metric.better = Better::higher;
  metric.headline = true;
  return metric;
}

std::vector<MetricSpec> metrics() {
  return {measured_speedup(),
          ratio("ideal_speedup", "The sum of the stages over the longest, at its peak",
                unbounded("by its definition it is at most 3"), ideal_speedup),
          copy_time("h2d", "Copying the buffer in"),
          copy_time("d2h", "Copying the buffer out"),
          swept_time("kernel", "Computing", Subject::gpu),
          swept_time("serial", "The three stages in turn", Subject::link),
          swept_time("overlapped", "The stages sliced over 16 streams", Subject::link)};
}

std::map<std::string, std::string> titles() {
  return {{"speedup", "Speedup from overlapping copies and kernels"},
          {"ideal_speedup", "Speedup that a perfect overlap would give"},
          {"h2d", "Time to copy 128 MiB to the GPU"},
          {"d2h", "Time to copy 128 MiB to the host"},
          {"kernel", "Time of the kernel between the copies"},
          {"serial", "Time of copies and kernel in turn"},
          {"overlapped", "Time of copies and kernel overlapped"}};
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  return {{.name = "concurrency",
           .group = "microbench",
           .summary = "Overlap of copies and kernels across streams",
           .lesson =
               "A GPU can copy in, compute and copy out at once, if the data is cut into slices "
               "and the slices go to different streams. The longest of the three stages then "
               "sets the pace, so the gain is greatest, at most threefold, where they are equal.",
           .notes = {"The work for each element is scaled to the GPU: compare speedups between "
                     "GPUs, not times."},
           .workload = workload,
           .metrics = with_titles(metrics(), titles()),
           .cross_check = cross_check}};
}

}  // namespace warpgauge::concurrency_suite
