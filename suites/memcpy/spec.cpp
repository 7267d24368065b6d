#include "kit/spec/derivations.hpp"
#include "kit/spec/link.hpp"
#include "kit/spec/titles.hpp"

namespace warpgauge::memcpy_suite {
namespace {

constexpr std::int64_t kBulkBytes = 256 * kMiB;

/// Work for the host's clock: `transfers` copies of `bytes` each.
Planned batch(std::string name, Params at, std::int64_t bytes, std::int64_t transfers,
              std::size_t count) {
  return {.name = std::move(name),
          .at = std::move(at),
          .work = {{"transfer_bytes", bytes}, {"transfers", transfers}, {"seed", kSeed}},
          .count = count,
          .timer = Timer::host,
          .link_bytes = bytes * transfers};
}

Planned bulk(std::string name, Timer timer, std::int64_t directions = 1) {
  return {.name = std::move(name),
          .work = {{"transfer_bytes", kBulkBytes},
                   {"moved_bytes", directions * kBulkBytes},
                   {"seed", kSeed}},
          .count = timer == Timer::gpu ? 50U : 7U,
          .timer = timer,
          .link_bytes = kBulkBytes,
          .earlier_count = timer == Timer::gpu ? 50U : 11U};
}

Workload workload(const std::optional<Device>&, const Options&) {
  Workload planned{bulk("pinned_h2d", Timer::gpu), bulk("pinned_d2h", Timer::gpu),
                   bulk("pinned_both", Timer::gpu, 2), bulk("pageable_h2d", Timer::host),
                   bulk("pageable_d2h", Timer::host)};
  for (const std::string direction : {"h2d", "d2h"}) {
    planned.push_back(batch("null_" + direction, {}, 1, 500, 96));
    planned.push_back(batch("null_" + direction + "_sync", {}, 1, 100, 160));
    for (std::int64_t bytes = 4 * kKiB; bytes <= 4 * kMiB; bytes *= 2) {
      planned.push_back(batch("small_" + direction, {{"transfer_bytes", bytes}}, bytes, 10, 48));
    }
  }
  return planned;
}

/// Fits time = fixed + bytes * slope and returns fixed / slope. The errors are taken relative to
/// each time, or the largest transfers alone would decide the fixed cost.
double breakeven_bytes(const std::vector<Point>& points) {
  double weights = 0, x = 0, y = 0, xx = 0, xy = 0;
  for (const Point& point : points) {
    const double bytes = param(point.at, "transfer_bytes");
    const double weight = 1 / (point.value * point.value);
    weights += weight;
    x += weight * bytes;
    y += weight * point.value;
    xx += weight * bytes * bytes;
    xy += weight * bytes * point.value;
  }
  const double slope = (weights * xy - x * y) / (weights * xx - x * x);
  const double fixed = (y - slope * x) / weights;
  if (!(slope > 0 && fixed > 0)) throw NoValue{"the times do not rise with size from a fixed cost"};
  return fixed / slope;
}

MetricSpec pinned_to_gpu() {
  MetricSpec metric = link_rate("pinned_h2d", "Pinned memory to the GPU", "Link, host to GPU");
  metric.headline = true;
  return metric;
}

MetricSpec pinned_both_ways() {
  return {.key = "pinned_both",
          .summary = "Both directions at once, summed",
          .unit = "GB/s",
          .subject = Subject::link,
          .family = "Transfer rate",
          .bound = share_of(&Limits::link_gbs, 2, "the PCIe link"),
          .derive = rate_with_distribution("pinned_both")};
}

MetricSpec pageable(const std::string& key, std::string summary) {
  return {.key = key,
          .summary = std::move(summary),
          .unit = "GB/s",
          .subject = Subject::host,
          .family = "Transfer rate",
          .noisy_above_percent = 50,
          .bound = share_of(&Limits::link_gbs, 1, "the PCIe link"),
          .derive = single(key, giga_per_second("moved_bytes"))};
}

MetricSpec fixed_cost(const std::string& key, std::string summary) {
  return {.key = key,
          .summary = std::move(summary),
          .unit = "µs",
          .better = Better::lower,
          .subject = Subject::host,
          .family = "Cost of a one-byte transfer",
          .noisy_above_percent = 50,
          .bound = at_least(0.25, 0.02, "a call into the driver"),
          .derive = single(key, microseconds_per("transfers"))};
}

MetricSpec breakeven(const std::string& key, const std::string& direction) {
  return {.key = key,
          .summary = "Size " + direction + " at which the bytes take as long as the fixed cost",
          .unit = "bytes",
          .point_unit = "µs",
          .axis = "transfer_bytes",
          .better = Better::neither,
          .subject = Subject::host,
          .family = "Breakeven size",
          .bound = unbounded("a ratio of two costs; each of its samples is held against the link"),
          .derive = [times = sweep(key, microseconds_per("transfers"), Pick::first)](
                        const Evidence& evidence) {
            Metric metric{.points = times(evidence).points};
            metric.value = breakeven_bytes(metric.points);
            return metric;
          }};
}

std::vector<MetricSpec> metrics() {
  return {pinned_to_gpu(),
          link_rate("pinned_d2h", "The GPU to pinned memory", "Link, GPU to host"),
          pinned_both_ways(),
          pageable("pageable_h2d", "Ordinary memory to the GPU"),
          pageable("pageable_d2h", "The GPU to ordinary memory"),
          fixed_cost("null_h2d", "To the GPU, queued back to back"),
          fixed_cost("null_d2h", "From the GPU, queued back to back"),
          fixed_cost("null_h2d_sync", "To the GPU, waiting for each"),
          fixed_cost("null_d2h_sync", "From the GPU, waiting for each"),
          breakeven("small_h2d", "to the GPU"),
          breakeven("small_d2h", "from the GPU")};
}

std::map<std::string, std::string> titles() {
  return {{"pinned_h2d", "Host to GPU, pinned memory"},
          {"pinned_d2h", "GPU to host, pinned memory"},
          {"pinned_both", "Both directions at once, pinned memory"},
          {"pageable_h2d", "Host to GPU, ordinary memory"},
          {"pageable_d2h", "GPU to host, ordinary memory"},
          {"null_h2d", "One byte to the GPU, queued"},
          {"null_d2h", "One byte to the host, queued"},
          {"null_h2d_sync", "One byte to the GPU, waited for"},
          {"null_d2h_sync", "One byte to the host, waited for"},
          {"small_h2d", "Breakeven size, host to GPU"},
          {"small_d2h", "Breakeven size, GPU to host"}};
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  return {{.name = "memcpy",
           .group = "microbench",
           .summary = "Transfers between host and GPU",
           .lesson =
               "The GPU's copy engines can only reach pinned memory. A pageable buffer is first "
               "copied by the CPU into a pinned one, so it moves at the speed of one core. Every "
               "transfer also has a fixed cost: below the breakeven size that cost is most of "
               "the time, and small transfers are best packed into one.",
           .workload = workload,
           .metrics = with_titles(metrics(), titles())}};
}

}  // namespace warpgauge::memcpy_suite
