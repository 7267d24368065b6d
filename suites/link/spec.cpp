#include "kit/spec/link.hpp"
#include "kit/spec/titles.hpp"

namespace warpgauge::link_suite {
namespace {

/// Large enough that a transfer's fixed cost is under 2% of its time on the fastest link.
constexpr std::int64_t kTransferBytes = 32 * kMiB;

Workload workload(const std::optional<Device>&, const Options&) {
  Workload planned;
  for (const char* name : {"h2d", "d2h"}) {
    // A slow link takes fewer samples, so that it does not make the suite slow.
    planned.push_back({.name = name,
                       .work = {{"moved_bytes", kTransferBytes}, {"seed", kSeed}},
                       .count = 200,
                       .least_count = 5,
                       .link_bytes = kTransferBytes});
  }
  return planned;
}

std::vector<MetricSpec> metrics() {
  return {link_rate("h2d", "Pinned memory to the GPU", "Link, host to GPU"),
          link_rate("d2h", "The GPU to pinned memory", "Link, GPU to host")};
}

std::map<std::string, std::string> titles() {
  return {{"h2d", "Host to GPU, quick test"}, {"d2h", "GPU to host, quick test"}};
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  return {{.name = "link",
           .group = "health",
           .summary = "The link to the host, measured in under a second",
           .lesson = "A card on a riser or in the wrong slot has fewer PCIe lanes, or an older "
                     "generation, than it was built for. Nothing on the card is slower for it, but "
                     "every transfer is.",
           .in_check = true,
           .uses_one_queue = true,
           .workload = workload,
           .metrics = with_titles(metrics(), titles())}};
}

}  // namespace warpgauge::link_suite
