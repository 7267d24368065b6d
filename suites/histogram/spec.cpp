#include <fmt/format.h>

#include <algorithm>

#include "kit/spec/cpu_variants.hpp"
#include "kit/spec/derivations.hpp"
#include "kit/spec/titles.hpp"

namespace warpgauge::histogram_suite {
namespace {

/// What a variant runs on and how fast it can be, which decides the size of its input.
enum class Kind { contended, handbook, image_library, streaming, cpu, cpu_threaded };

struct Variant {
  const char* name;
  Kind kind;
  const char* idea;
};

constexpr Variant kVariants[] = {
    {"per_grid", Kind::contended, "Atomics on one histogram in global memory"},
    {"per_block", Kind::handbook, "Atomics on a histogram in each block's shared memory"},
    {"per_block_offset", Kind::handbook, "per_block, with bins rotated by the block's index"},
    {"per_block_4x", Kind::handbook, "per_block, with four pixels a load"},
    {"per_block_4x_offset", Kind::handbook, "per_block_4x, with bins rotated by the block's index"},
    {"per_block_reduce", Kind::handbook, "per_block, with a second pass that sums the blocks"},
    {"per_block_reduce_offset", Kind::handbook, "per_block_reduce, with rotated bins"},
    {"per_thread_64", Kind::handbook,
     "8-bit counters for each of 64 threads, checked for overflow"},
    {"per_thread_4x64", Kind::handbook, "per_thread_64, with four pixels a load"},
    {"per_thread_4x32", Kind::handbook, "per_thread_4x64, with 32 threads a block"},
    {"per_thread_4x64_periodic", Kind::handbook, "per_thread_4x64, merged before it can overflow"},
    {"per_thread_4x32_periodic", Kind::handbook, "per_thread_4x32, merged before it can overflow"},
    {"lane_private", Kind::streaming, "A column of counters for each lane, and 16 pixels a load"},
    {"cub", Kind::streaming, "CUB's DeviceHistogram::HistogramEven"},
    {"npp", Kind::image_library, "NPP's nppiHistogramEven"},
    {"cpu", Kind::cpu, "One CPU thread, with eight tables"},
    {"cpu_threaded", Kind::cpu_threaded, "A thread on each CPU, with tables of its own"}};

bool on_cpu(Kind kind) {
  return kind == Kind::cpu || kind == Kind::cpu_threaded;
}

std::int64_t gpu_pixels(Kind kind, const Device& device) {
  // One address serves only about a billion atomics a second on any GPU, so this input is small.
  if (kind == Kind::contended) return 4 * kMiB;
  if (kind == Kind::streaming) return uncached_bytes(device, kGiB);
  const std::int64_t past_cache = uncached_bytes(device, 64 * kMiB);
  // NPP's sizes and counts are signed 32-bit numbers.
  return kind == Kind::image_library ? std::min(past_cache, kGiB) : past_cache;
}

Planned plan(const Variant& variant, std::int64_t values, const std::optional<Device>& device) {
  const auto series = [&](std::int64_t pixels, std::size_t count, Timer timer) {
    return Planned{
        variant.name, {{"values", values}}, {{"pixels", pixels}, {"seed", kSeed}}, count, timer};
  };
  if (on_cpu(variant.kind)) {
    Planned planned = variant.kind == Kind::cpu ? series(4 * kMiB, 27, Timer::host)
                                                : series(32 * kMiB, 15, Timer::host);
    planned.earlier_count = earlier_cpu_count(planned.count, device);
    return planned;
  }
  return series(gpu_pixels(variant.kind, device.value()), variant.kind == Kind::streaming ? 25 : 10,
                Timer::gpu);
}

/// Ordered by `values` first, so that the GPU's input is made only once for each of them.
Workload workload(const std::optional<Device>& device, const Options&) {
  Workload planned;
  for (std::int64_t values = 256; values >= 1; values /= 2) {
    for (const Variant& variant : kVariants) {
      if (device || on_cpu(variant.kind)) planned.push_back(plan(variant, values, device));
    }
  }
  return planned;
}

Derivation worst_point(const std::string& name) {
  return sweep(name, giga_per_second("pixels"), Pick::lowest);
}

MetricSpec throughput(const Variant& variant) {
  const bool is_ours = variant.name == std::string_view{"lane_private"};
  MetricSpec metric{.key = variant.name,
                    .summary = std::string{variant.idea} + "; at its worst point",
                    .unit = "Gpixel/s",
                    .axis = "values",
                    .family = "Histogram on the GPU",
                    .headline = is_ours,
                    .bound = share_of(&Limits::memory_gbs, 1, "the memory bus"),
                    .derive = worst_point(variant.name)};
  if (is_ours) metric.tolerance_percent = kGpuTolerancePercent;
  if (on_cpu(variant.kind)) {
    metric.subject = Subject::cpu;
    metric.family = "Histogram on the CPU";
    metric.noisy_above_percent = 25;
    metric.bound = cpu_ceiling(12, variant.kind == Kind::cpu_threaded,
                               "two stores a cycle at 6 GHz for each thread");
  }
  return metric;
}

Findings cross_check(const Evidence& evidence, const Machine& machine) {
  Findings findings = cross_check_threads(evidence, machine);
  if (!evidence.has("lane_private")) return findings;
  // Its instructions and bank accesses are the same for any pixels, so its points must agree.
  const Metric ours = worst_point("lane_private")(evidence);
  const double best = std::ranges::max(ours.points, {}, &Point::value).value;
  if (best > 1.25 * ours.value) {
    findings.push_back({Code::suite_caveat, "lane_private",
                        "the same speed at every point, as on a quiet GPU",
                        fmt::format("{:.4g} to {:.4g} Gpixel/s", ours.value, best)});
  }
  return findings;
}

std::map<std::string, std::string> titles() {
  return {{"per_grid", "Histogram in global memory"},
          {"per_block", "Histogram per block"},
          {"per_block_offset", "Histogram per block, rotated bins"},
          {"per_block_4x", "Histogram per block, wide loads"},
          {"per_block_4x_offset", "Histogram per block, wide loads and rotated bins"},
          {"per_block_reduce", "Histogram per block, two passes"},
          {"per_block_reduce_offset", "Histogram per block, two passes and rotated bins"},
          {"per_thread_64", "Histogram per thread"},
          {"per_thread_4x64", "Histogram per thread, wide loads"},
          {"per_thread_4x32", "Histogram per thread, small blocks"},
          {"per_thread_4x64_periodic", "Histogram per thread, merged early"},
          {"per_thread_4x32_periodic", "Histogram per thread, small blocks merged early"},
          {"lane_private", "Histogram per lane"},
          {"cub", "Histogram with CUB"},
          {"npp", "Histogram with NPP"},
          {"cpu", "Histogram on one CPU thread"},
          {"cpu_threaded", "Histogram on all CPU threads"}};
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  SuiteSpec suite{
      .name = "histogram",
      .group = "algorithms",
      .summary = "Counting bytes into 256 bins, against contention",
      .lesson =
          "A histogram's speed depends on its data. Few distinct values make threads fight over "
          "one counter; many make them collide in the banks of shared memory. Counters that are "
          "private to a block, a thread or a lane each trade one cost for another, and a column "
          "for each lane leaves only the memory bus.",
      .notes = {"Each figure is the worst of nine inputs, with 256 down to 1 distinct values."},
      .needs_gpu = false,
      .uses_one_queue = true,
      .workload = workload,
      .cross_check = cross_check};
  for (const Variant& variant : kVariants) suite.metrics.push_back(throughput(variant));
  suite.metrics = with_titles(std::move(suite.metrics), titles());
  return {suite};
}

}  // namespace warpgauge::histogram_suite
