// A made-up suite as three releases would have it. MADE_UP_RELEASE chooses: release 2 adds a metric
// to revision 1, and release 3 adds revision 2, with another workload.
#include <cstdlib>

#include "kit/spec/derivations.hpp"

namespace warpgauge::made_up_suite {
namespace {

SuiteSpec revision(std::int64_t number, bool has_time) {
  const auto workload = [number](const std::optional<Device>&, const Options&) {
    return Workload{{"fill", {{"width", 1}}, {{"bytes", number * 1'000'000'000}}, 3},
                    {"fill", {{"width", 2}}, {{"bytes", number * 1'000'000'000}}, 3}};
  };
  SuiteSpec spec{.name = "made-up",
                 .revision = number,
                 .group = "microbench",
                 .summary = "Filling a buffer",
                 .workload = workload,
                 .metrics = {{.key = "rate",
                              .title = "Fill rate",
                              .summary = "Its rate",
                              .unit = "GB/s",
                              .axis = "width",
                              .family = "Rate",
                              .headline = true,
                              .tolerance_percent = 5,
                              .bound = unbounded("it is made up"),
                              .point_bound =
                                  [](const Params& at) {
                                    const double most = 1000 * param(at, "width");
                                    return at_most(most, 2 * most, "its width");
                                  },
                              .derive = sweep("fill", giga_per_second("bytes"), Pick::highest)}}};
  if (!has_time) return spec;
  spec.metrics.push_back({.key = "time",
                          .since = number == 1 ? 2 : 1,
                          .title = "Fill time",
                          .summary = "Its time",
                          .unit = "ms",
                          .axis = "width",
                          .better = Better::lower,
                          .family = "Time",
                          .bound = unbounded("it is made up"),
                          .derive = sweep("fill", scaled_by(1e-6), Pick::lowest)});
  return spec;
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  const char* const chosen = std::getenv("MADE_UP_RELEASE");
  const std::string release = chosen != nullptr ? chosen : "3";
  if (release == "3") return {revision(1, true), revision(2, true)};
  return {revision(1, release == "2")};
}

}  // namespace warpgauge::made_up_suite
