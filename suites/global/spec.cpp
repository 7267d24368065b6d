#include "kit/spec/derivations.hpp"
#include "kit/spec/titles.hpp"
#include "suites/global/floors.hpp"

namespace warpgauge::global_suite {
namespace {

constexpr std::size_t kSamples = 25;
/// A healthy card's samples lie within 0.6% of each other, so their median needs few.
constexpr std::size_t kVerdictSamples = 7;

Workload workload(const std::optional<Device>& device, const Options& options) {
  const bool is_brief = is_for_verdict_only(options);
  const std::int64_t buffer_bytes = uncached_bytes(device.value(), 4 * kGiB);
  Workload planned;
  for (const std::string name : {"read", "write", "copy"}) {
    const Params work{{"buffer_bytes", buffer_bytes},
                      {"moved_bytes", name == "copy" ? 2 * buffer_bytes : buffer_bytes},
                      {"seed", kSeed}};
    for (const std::int64_t operand_bytes : {1, 2, 4, 8, 16}) {
      planned.push_back(
          {name, {{"operand_bytes", operand_bytes}}, work, is_brief ? kVerdictSamples : kSamples});
    }
    if (!is_brief) planned.push_back({"vendor_" + name, {}, work, kSamples});
  }
  return planned;
}

Bound memory_bus() {
  return share_of(&Limits::memory_gbs, 1, "the memory bus");
}

MetricSpec bandwidth(const std::string& key, std::string summary) {
  return {.key = key,
          .summary = std::move(summary),
          .unit = "GB/s",
          .family = "Memory bandwidth",
          .bound = memory_bus(),
          .derive = single(key, giga_per_second("moved_bytes"))};
}

MetricSpec of_vendor(const std::string& key, std::string summary) {
  MetricSpec metric = bandwidth(key, std::move(summary));
  metric.derive = [derive = metric.derive](const Evidence& evidence) {
    if (is_for_verdict_only(evidence.block.options)) throw NoValue{kLeftOutOfCheck};
    return derive(evidence);
  };
  return metric;
}

MetricSpec by_operand(const std::string& key, const std::string& summary) {
  MetricSpec metric = bandwidth(key, summary + ", at the best operand size");
  metric.axis = "operand_bytes";
  metric.headline = key == "read";
  metric.roof = Roof{Roof::Kind::bandwidth, "DRAM"};
  metric.tolerance_percent = kGpuTolerancePercent;
  metric.aspect = Aspect::memory;
  metric.derive = sweep(key, giga_per_second("moved_bytes"), Pick::highest);
  return metric;
}

MetricSpec with_floor(MetricSpec metric, std::string title, double MemoryFloors::*direction) {
  metric.verdict_title = std::move(title);
  metric.floor = Floor{"the memory bus", [direction](const Machine& machine) {
                         const auto floors = machine.gpu ? floors_gbs(*machine.gpu) : std::nullopt;
                         return floors ? std::optional{(*floors).*direction} : std::nullopt;
                       }};
  return metric;
}

std::vector<MetricSpec> metrics() {
  return {
      with_floor(by_operand("read", "Reading a buffer"), "Memory, reading", &MemoryFloors::read),
      with_floor(by_operand("write", "Writing random data"), "Memory, writing",
                 &MemoryFloors::write),
      by_operand("copy", "Copying, both directions counted"),
      of_vendor("vendor_read", "CUB's DeviceReduce::Sum over the same buffer"),
      of_vendor("vendor_write", "cudaMemset of the same buffer"),
      of_vendor("vendor_copy", "cudaMemcpy between the same buffers")};
}

std::map<std::string, std::string> titles() {
  return {{"read", "Memory bandwidth, reading"},
          {"write", "Memory bandwidth, writing"},
          {"copy", "Memory bandwidth, copying"},
          {"vendor_read", "Memory bandwidth, reading with CUB"},
          {"vendor_write", "Memory bandwidth, writing with cudaMemset"},
          {"vendor_copy", "Memory bandwidth, copying with cudaMemcpy"}};
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  return {{.name = "global",
           .group = "microbench",
           .summary = "Bandwidth of global memory, by operand size",
           .lesson =
               "Most kernels are limited by how fast they move bytes. A thread needs 16 to 64 "
               "bytes in flight to fill the memory bus, whether as one wide load or several "
               "narrow ones; with single bytes the load and store units run out first.",
           .in_check = true,
           .uses_one_queue = true,
           .options = {kScopeOption},
           .workload = workload,
           .metrics = with_titles(metrics(), titles())}};
}

}  // namespace warpgauge::global_suite
