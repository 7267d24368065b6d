#include "kit/spec/derivations.hpp"
#include "kit/spec/titles.hpp"

namespace warpgauge::launch_suite {
namespace {

Planned launches(std::string name, Params at, std::int64_t launch_count, std::size_t sample_count) {
  return {.name = std::move(name),
          .at = std::move(at),
          .work = {{"launches", launch_count}},
          .count = sample_count,
          .timer = Timer::host,
          .earlier_count = 2 * sample_count};
}

// 256 MiB is as much managed memory as is safe: too much can hang a GPU.
Workload workload(const std::optional<Device>&, const Options&) {
  Workload planned{launches("async", {}, 1000, 80), launches("sync", {}, 200, 160),
                   launches("graph", {}, 1000, 80)};
  for (const std::int64_t mib : {0, 4, 32, 256}) {
    planned.push_back(launches("managed_resident", {{"managed_bytes", mib * kMiB}}, 100, 80));
  }
  for (const std::int64_t bytes : {4 * kKiB, 64 * kKiB, kMiB, 16 * kMiB}) {
    planned.push_back(launches("managed_touched", {{"managed_bytes", bytes}}, 1, 16));
  }
  return planned;
}

Bound round_trip() {
  return at_least(2.5, 0.5, "a round trip to the GPU");
}

MetricSpec cost(const std::string& key, std::string summary, Bound bound) {
  return {.key = key,
          .summary = std::move(summary),
          .unit = "µs",
          .better = Better::lower,
          .subject = Subject::host,
          .family = "Cost of a launch",
          .headline = key == "async",
          .noisy_above_percent = 50,
          .bound = std::move(bound),
          .derive = single(key, microseconds_per("launches"))};
}

MetricSpec managed(const std::string& key, std::string summary, std::string family) {
  MetricSpec metric = cost(key, std::move(summary), round_trip());
  metric.axis = "managed_bytes";
  metric.family = std::move(family);
  metric.derive = sweep(key, microseconds_per("launches"), Pick::last);
  return metric;
}

/// A launch that is not waited for takes under half as long as one that is.
Findings cross_check(const Evidence& evidence, const Machine&) {
  const auto cost_us = [&evidence](const char* name) {
    return point_of(evidence.one(name), microseconds_per("launches")).value;
  };
  if (cost_us("async") < 0.9 * cost_us("sync")) return {};
  return {{Code::suite_caveat, "async", "launches that return at once",
           "ones as slow as those that are waited for, as CUDA_LAUNCH_BLOCKING=1 causes"}};
}

std::vector<MetricSpec> metrics() {
  return {
      cost("async", "Back to back, with one wait at the end",
           at_least(0.7, 0.1, "a call into the driver")),
      cost("sync", "With a wait after each", round_trip()),
      cost("graph", "As one node of a replayed chain of 1,000",
           at_least(0.25, 0.02, "the GPU's front end")),
      managed("managed_resident", "With a wait after each, and 256 MiB of managed memory at rest",
              "Launch beside managed memory"),
      managed("managed_touched", "Kernel and host touch each page of 16 MiB in turn",
              "Launch that migrates managed memory")};
}

std::map<std::string, std::string> titles() {
  return {{"async", "Kernel launch, queued"},
          {"sync", "Kernel launch, waited for"},
          {"graph", "Kernel launch in a graph"},
          {"managed_resident", "Kernel launch beside managed memory"},
          {"managed_touched", "Kernel launch that migrates managed memory"}};
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  return {{.name = "launch",
           .group = "microbench",
           .summary = "The cost of launching an empty kernel",
           .lesson =
               "A launch costs microseconds of host time even if the kernel does nothing, and "
               "waiting for each one more than doubles that. A graph pays the cost once for many "
               "kernels. Managed memory is free while it stays put on a GPU that pages on demand, "
               "and slow once host and GPU take turns to touch it.",
           .workload = workload,
           .metrics = with_titles(metrics(), titles()),
           .cross_check = cross_check}};
}

}  // namespace warpgauge::launch_suite
