#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "kit/spec/derivations.hpp"
#include "suites/green-context/plan.hpp"

namespace warpgauge::green_context_suite {
namespace {

/// The value is that of the first cell. There are points only if the options give several cells.
Metric over_cells(std::vector<Point> cells) {
  Metric metric = metric_of(std::move(cells), Pick::first);
  if (metric.points.size() == 1) metric.points.clear();
  return metric;
}

Derivation microseconds(std::string name) {
  return [name = std::move(name)](const Evidence& evidence) {
    const Conversion convert = scaled_by(1e-3);
    Metric metric = over_cells(sweep(name, convert, Pick::first)(evidence).points);
    metric.distribution = distribution_of(*evidence.all(name).front(), convert);
    return metric;
  };
}

MetricSpec timing(const std::string& kind, const std::string& scenario) {
  struct Setting {
    const char* in_title;
    const char* in_summary;
  };
  static const std::map<std::string, Setting> settings{
      {"idle", {"alone", "with the GPU to itself"}},
      {"baseline", {"plain streams", "on two plain streams"}},
      {"priority", {"with priority", "with the small kernel on a high-priority stream"}},
      {"green", {"partitioned", "with each kernel in a partition of its own"}}};
  const std::string key = kind + "_" + scenario;
  MetricSpec metric{.key = key,
                    .title = "Heavy kernel's time, ",
                    .summary = "The heavy kernel's time, ",
                    .unit = "µs",
                    .better = Better::lower,
                    .family = "Time of the load",
                    .noisy_above_percent = std::nullopt,
                    .bound = unbounded("it is held against the special function units"),
                    .derive = microseconds(key)};
  // Alone on the GPU, the load is a fixed amount of arithmetic.
  if (key == "load_idle") metric.tolerance_percent = kGpuTolerancePercent;
  if (kind == "start") {
    metric.title = "Small kernel's wait to start, ";
    metric.summary = "From the small kernel's launch call to its start, ";
    metric.family = "Start time";
    metric.subject = scenario == "baseline" ? Subject::gpu : Subject::host;
    // Far below any real launch, since CUPTI's conversion of GPU time to host time can be
    // microseconds off.
    metric.bound = at_least(1, 0.1, "a launch must reach the GPU");
  } else if (kind == "exec") {
    metric.title = "Small kernel's time, ";
    metric.summary = "The small kernel's time, ";
    metric.family = "Execution time";
    // The kernel takes under a microsecond, and the GPU's timer counts in steps of 32 ns.
    metric.scatter_percent = 15;
    metric.bound = at_least(0.25, 0.02, "a kernel that waits for memory");
  }
  metric.title += settings.at(scenario).in_title;
  metric.summary += settings.at(scenario).in_summary;
  return metric;
}

struct Statistic {
  const char* suffix;
  const char* name;
  double Distribution::*member;
};

constexpr std::array kStatistics{
    Statistic{"", "median", &Distribution::p50}, Statistic{"_mean", "mean", &Distribution::mean},
    Statistic{"_p95", "P95", &Distribution::p95}, Statistic{"_p99", "P99", &Distribution::p99}};

Derivation percent_saved(const std::string& kind, const std::string& scenario,
                         double Distribution::*member) {
  return [name = kind + "_" + scenario, baseline_name = kind + "_baseline",
          member](const Evidence& evidence) {
    const auto figure = [member](const Series& series) {
      return distribution_of(series, scaled_by(1)).*member;
    };
    std::vector<Point> cells;
    for (const Series* remedy : evidence.all(name)) {
      const double baseline = figure(evidence.one(baseline_name, remedy->at));
      cells.push_back({remedy->at, 100 * (1 - figure(*remedy) / baseline)});
    }
    return over_cells(std::move(cells));
  };
}

MetricSpec improvement(const std::string& prefix, const std::string& kind,
                       const std::string& scenario, const Statistic& statistic) {
  const std::string key = prefix + "improvement" + statistic.suffix;
  const std::string time = kind == "start" ? "start time" : "execution time";
  const char* const remedy = scenario == "green" ? "a partition" : "priority";
  return {.key = key,
          .title = fmt::format("{} saved by {}, {}", kind == "start" ? "Wait" : "Execution time",
                               remedy, statistic.name),
          .summary = fmt::format("The share of the baseline's {} {} that {} saves", statistic.name,
                                 time, remedy),
          .unit = "%",
          .subject = kind == "start" ? Subject::host : Subject::gpu,
          .family = "Improvement in " + time,
          .headline = key == "improvement",
          .bound = unbounded("it compares two bounded times, and may be negative"),
          .derive = percent_saved(kind, scenario, statistic.member)};
}

MetricSpec granted_sms(const std::string& role) {
  const std::string kernel = role == "load" ? "heavy" : role;
  return {.key = role + "_sms",
          .title = fmt::format("SMs of the {} kernel's partition", kernel),
          .summary = fmt::format("The SMs that the driver granted to the {} kernel", kernel),
          .unit = "SMs",
          .better = Better::neither,
          .family = "Partitions",
          .bound = unbounded("the two are held against the GPU's SMs together"),
          .derive = [name = role + "_partition"](const Evidence& evidence) {
            return Metric{.value = param(evidence.one(name).seen, "granted_sms")};
          }};
}

std::vector<MetricSpec> metrics() {
  std::vector<MetricSpec> all;
  const auto add_timings = [&all](const std::string& kind) {
    for (const char* scenario : kScenarios) all.push_back(timing(kind, scenario));
  };
  const auto add_improvements = [&all](const std::string& prefix, const std::string& kind) {
    for (const Statistic& each : kStatistics)
      all.push_back(improvement(prefix, kind, "green", each));
  };
  add_timings("start");
  add_improvements("", "start");
  all.push_back(improvement("priority_", "start", "priority", kStatistics.front()));
  add_timings("exec");
  add_improvements("exec_", "exec");
  add_timings("load");
  all.push_back(granted_sms("small"));
  all.push_back(granted_sms("load"));
  return all;
}

void cross_check_records(const Series& start, Findings& findings) {
  const double dropped = param(start.seen, "dropped_records");
  const double launches = param(start.work, "samples");
  const double lost = launches - static_cast<double>(start.samples.size());
  if (dropped == 0 && lost == 0) return;
  findings.push_back(
      {Code::suite_caveat, label_of(start.name, start.at),
       fmt::format("CUPTI's records of all {} launches", launches),
       fmt::format("{} missing, late or out of order, and {} records dropped", lost, dropped)});
}

void cross_check_load(const Series& load, const Machine& machine, Findings& findings) {
  // Capability 6.1 has this many in an SM; the others have half.
  constexpr double kMostSpecialFunctionLanes = 32;
  if (!machine.gpu || !machine.limits.sm_clock_ghz) return;
  const double least_ns = load_transcendentals(load.work) / kMostSpecialFunctionLanes /
                          static_cast<double>(machine.gpu->sm_count) /
                          machine.limits.sm_clock_ghz->impossible;
  if (median_of(load) >= least_ns) return;
  findings.push_back({Code::impossible, label_of(load.name, load.at),
                      fmt::format("at least {:.1f} µs for its sines and cosines", least_ns / 1e3),
                      fmt::format("{:.1f} µs", median_of(load) / 1e3)});
}

/// Under MPS a partition may run on more SMs than it was granted, so that is only a warning.
void cross_check_partitions(const Evidence& evidence, Findings& findings) {
  const Series& small = evidence.one("small_partition");
  const Series& load = evidence.one("load_partition");
  const double small_sms = param(small.seen, "granted_sms");
  const double load_sms = param(load.seen, "granted_sms");
  const auto gpu_sms = static_cast<double>(evidence.gpu.value().sm_count);
  std::set<std::int64_t> used(small.samples.begin(), small.samples.end());
  used.insert(load.samples.begin(), load.samples.end());
  if (std::min(small_sms, load_sms) < 1 || small_sms + load_sms > gpu_sms) {
    findings.push_back({Code::inconsistent, "partitions", fmt::format("two out of {} SMs", gpu_sms),
                        fmt::format("{} and {} SMs granted", small_sms, load_sms)});
  }
  if (const std::size_t both = small.samples.size() + load.samples.size() - used.size(); both > 0) {
    findings.push_back({Code::suite_caveat, "partitions", "no SM in both",
                        fmt::format("{} that ran both kernels, as can happen under MPS", both)});
  }
  for (const Series* partition : {&small, &load}) {
    const double granted = param(partition->seen, "granted_sms");
    if (static_cast<double>(partition->samples.size()) <= granted) continue;
    findings.push_back({Code::suite_caveat, partition->name,
                        fmt::format("blocks on the {} SMs granted", granted),
                        fmt::format("blocks on {}", partition->samples.size())});
  }
}

/// A partition cannot make the small kernel start later, unless the streams did not run side by
/// side.
void check_streams_overlapped(const Evidence& evidence, Findings& findings) {
  const double plain_ns = median_of(*evidence.all("start_baseline").front());
  const double green_ns = median_of(*evidence.all("start_green").front());
  if (green_ns <= plain_ns || !evidence.block.options.empty()) return;
  findings.push_back(
      {Code::suite_caveat, "start_green", "a sooner start than on a plain stream",
       "a later one, as CUDA_LAUNCH_BLOCKING=1 or CUDA_DEVICE_MAX_CONNECTIONS=1 causes"});
}

Findings cross_check(const Evidence& evidence, const Machine& machine) {
  Findings findings;
  for (const std::string scenario : kScenarios) {
    for (const Series& series : evidence.block.series) {
      if (series.name == "start_" + scenario) cross_check_records(series, findings);
      if (series.name == "load_" + scenario) cross_check_load(series, machine, findings);
    }
  }
  if (evidence.has("start_green")) cross_check_partitions(evidence, findings);
  if (evidence.has("start_green") && evidence.has("start_baseline"))
    check_streams_overlapped(evidence, findings);
  return findings;
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  return {{.name = "green-context",
           .group = "microbench",
           .summary = "How long a small kernel waits under load, with and without a partition",
           .lesson =
               "A small kernel on a plain stream waits until a running kernel has handed out all "
               "its blocks. On a high-priority stream it waits only for one block to end. In a "
               "green context, a partition with SMs of its own, it hardly waits at all; the "
               "heavy kernel pays for that with half the GPU.",
           .notes = {"The times come from CUPTI's activity records and include its overhead.",
                     "With comma lists, a value and its distribution are those of the first "
                     "combination; the points give every one."},
           .options = option_specs(),
           .workload = workload,
           .metrics = metrics(),
           .cross_check = cross_check}};
}

}  // namespace warpgauge::green_context_suite
