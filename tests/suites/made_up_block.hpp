// Made-up evidence for testing a suite's spec.
#pragma once

#include <doctest/doctest.h>

#include "kit/spec/registry.hpp"

namespace warpgauge {

inline const Device kLargeGpu{.sm_count = 132, .l2_bytes = 50 * kMiB, .memory_bytes = 79 * kGiB};
inline const Device kSmallGpu{.sm_count = 5, .l2_bytes = kMiB, .memory_bytes = 3900 * kMiB};

/// A suite's workload, in which every sample did one unit of `work[key]` a nanosecond.
struct MadeUpBlock {
  MadeUpBlock(std::string_view suite, const std::string& key, const Params& seen)
      : spec(*find_suite(suite)) {
    machine.host.cpu_count = 4;
    for (const Planned& planned : spec.workload(kLargeGpu, {})) {
      block.series.push_back({planned.name, planned.at, planned.work, seen, SampleKind::ns,
                              Samples(planned.count, planned.work.at(key))});
    }
  }

  Series& series(std::string_view name, const Params& at = {}) {
    for (Series& one : block.series) {
      if (one.name == name && one.at == at) return one;
    }
    throw Error{"no series " + label_of(name, at)};
  }

  void slow_down(std::string_view name, const Params& at, std::int64_t factor) {
    for (std::int64_t& sample : series(name, at).samples) sample *= factor;
  }

  [[nodiscard]] Metric metric(std::string_view key) const {
    return find_metric(spec, key)->derive({block, machine.gpu});
  }

  [[nodiscard]] Limit limit(std::string_view key) const {
    return find_metric(spec, key)->bound.limit(machine).value();
  }

  /// The codes of what the cross-checks find, each followed by its place.
  [[nodiscard]] std::string findings() const {
    std::string text;
    for (const Finding& finding : spec.cross_check({block, machine.gpu}, machine))
      text += std::string{name_of(finding.code)} + " " + finding.place;
    return text;
  }

  const SuiteSpec& spec;
  Block block;
  Machine machine;
};

}  // namespace warpgauge
