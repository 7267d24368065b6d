#include <fmt/format.h>

#include "kit/spec/cpu_variants.hpp"
#include "kit/spec/derivations.hpp"
#include "kit/spec/titles.hpp"
#include "suites/nbody/bodies.hpp"

namespace warpgauge::nbody_suite {
namespace {

constexpr double kOperationsPerPair = 18;

enum class On { gpu, one_cpu, all_cpus };

struct Variant {
  const char* name;
  On on;
  /// On a GPU, for each SM: every SM gets the same work, and a small GPU a short launch. It is a
  /// multiple of the variant's tile.
  std::int64_t bodies;
  std::size_t samples;
  /// 2 if it uses the force between two bodies for both of them.
  int interactions_per_pair;
  const char* idea;
};

constexpr Variant kVariants[] = {
    {"gpu_aos", On::gpu, 1024, 5, 1, "A thread for each body, reading sources from global memory"},
    {"gpu_shared", On::gpu, 1024, 5, 1, "Sources staged in shared memory"},
    {"gpu_constant", On::gpu, 1024, 5, 1, "Sources read from constant memory"},
    {"gpu_shuffle", On::gpu, 1024, 5, 1, "Sources passed between lanes by shuffles"},
    {"gpu_blocked", On::gpu, 2048, 5, 1, "gpu_shared with several bodies a thread in registers"},
    {"gpu_atomic", On::gpu, 512, 5, 2, "Each pair once, its reaction added by atomics"},
    {"gpu_tiled", On::gpu, 1024, 5, 2,
     "Each pair once, a tile's reactions summed in shared memory"},
    {"gpu_tiled_constant", On::gpu, 1024, 5, 2, "gpu_tiled with sources from constant memory"},
    {"gpu_symmetric", On::gpu, 1920, 15, 2,
     "Each pair once, several bodies a thread, reactions rotating through the warp"},
    {"cpu_aos", On::one_cpu, 2048, 21, 1, "One pair at a time, from an array of structures"},
    {"cpu_aos_tiled", On::one_cpu, 2048, 21, 2, "cpu_aos with each pair once, tile by tile"},
    {"cpu_soa", On::one_cpu, 4096, 21, 1, "A structure of arrays, vectorised by the compiler"},
    {"cpu_simd", On::one_cpu, 4096, 21, 1, "The widest vectors, with an estimated root refined"},
    {"cpu_simd_threaded", On::all_cpus, 16384, 27, 1, "cpu_simd with a thread on each CPU"}};

Workload workload(const std::optional<Device>& device, const Options&) {
  Workload planned;
  for (const Variant& variant : kVariants) {
    const bool on_gpu = variant.on == On::gpu;
    if (on_gpu && !device) continue;
    const std::int64_t bodies = variant.bodies * (on_gpu ? device->sm_count : 1);
    planned.push_back(
        {.name = variant.name,
         .work = {{"bodies", bodies}, {"interactions", bodies * bodies}, {"seed", kSeed}},
         .count = variant.samples,
         .timer = on_gpu ? Timer::gpu : Timer::host,
         .earlier_count = on_gpu ? std::max<std::size_t>(variant.samples, 10)
                                 : earlier_cpu_count(variant.samples, device)});
  }
  return planned;
}

Derivation rate_of(const std::string& name) {
  return single(name, giga_per_second("interactions"));
}

MetricSpec throughput(const Variant& variant) {
  const std::string_view name = variant.name;
  const double per_operation = variant.interactions_per_pair / kOperationsPerPair;
  MetricSpec metric{.key = variant.name,
                    .summary = variant.idea,
                    .unit = "G interactions/s",
                    .family = "N-body on the GPU",
                    .headline = name == "gpu_symmetric",
                    .bound = share_of(&Limits::fp32_tflops, 1e3 * per_operation,
                                      "the FP32 units, at 18 operations for each evaluated pair"),
                    .derive = rate_of(variant.name)};
  if (name == "gpu_symmetric" || name == "gpu_blocked") {
    metric.aspect = Aspect::algorithm;
    metric.tolerance_percent = kGpuTolerancePercent;
  }
  if (name == "gpu_blocked") {
    metric.verdict_title = "N-body simulation";
    // An H100 reaches 56%. Only crippled units, as a mining card has, explain a seventh of that.
    metric.floor = percent_of_peak(8, metric.bound);
  }
  if (variant.on != On::gpu) {
    constexpr double kFastestCoreGflops = 2 * 16 * 2 * 6;
    metric.subject = Subject::cpu;
    metric.family = "N-body on the CPU";
    metric.noisy_above_percent = 25;
    metric.bound = cpu_ceiling(kFastestCoreGflops * per_operation, variant.on == On::all_cpus,
                               "two 512-bit multiply-adds a cycle at 6 GHz for each thread");
  }
  return metric;
}

void check_accuracy(const Series& series, Findings& findings) {
  const double error_ppb = param(series.seen, "error_ppb");
  // FP32 never agrees with FP64 to the last billionth.
  if (error_ppb > 0 && error_ppb <= kToleratedErrorPpb) return;
  findings.push_back(
      {Code::inconsistent, series.name,
       fmt::format("an error against FP64 of 1 to {} billionths", kToleratedErrorPpb),
       fmt::format("{:.0f}", error_ppb)});
}

/// Symmetry halves the pairs but makes each take more instructions, so on a quiet GPU it gains less
/// than twofold.
void check_gain_of_symmetry(const Evidence& evidence, Findings& findings) {
  if (!evidence.has("gpu_symmetric") || !evidence.has("gpu_blocked")) return;
  const double gain =
      rate_of("gpu_symmetric")(evidence).value / rate_of("gpu_blocked")(evidence).value;
  if (gain <= 2) return;
  findings.push_back({Code::suite_caveat, "gpu_symmetric", "at most twice the speed of gpu_blocked",
                      fmt::format("{:.2f} times", gain)});
}

Findings cross_check(const Evidence& evidence, const Machine& machine) {
  Findings findings = cross_check_threads(evidence, machine);
  for (const Series& series : evidence.block.series) check_accuracy(series, findings);
  check_gain_of_symmetry(evidence, findings);
  return findings;
}

std::map<std::string, std::string> titles() {
  return {{"gpu_aos", "N-body from global memory"},
          {"gpu_shared", "N-body from shared memory"},
          {"gpu_constant", "N-body from constant memory"},
          {"gpu_shuffle", "N-body with shuffles"},
          {"gpu_blocked", "N-body with bodies in registers"},
          {"gpu_atomic", "N-body, each pair once with atomics"},
          {"gpu_tiled", "N-body, each pair once in tiles"},
          {"gpu_tiled_constant", "N-body, each pair once from constant memory"},
          {"gpu_symmetric", "N-body, each pair once in registers"},
          {"cpu_aos", "N-body on one CPU thread, scalar"},
          {"cpu_aos_tiled", "N-body on one CPU thread, each pair once"},
          {"cpu_soa", "N-body on one CPU thread, compiler's vectors"},
          {"cpu_simd", "N-body on one CPU thread, widest vectors"},
          {"cpu_simd_threaded", "N-body on all CPU threads"}};
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  SuiteSpec suite{
      .name = "nbody",
      .group = "algorithms",
      .summary = "All-pairs gravity in FP32, against the arithmetic limit",
      .lesson =
          "Here memory is no limit and every instruction counts. An interaction takes 13 issue "
          "slots, and whatever fetches the bodies comes on top, so it pays to keep several in "
          "registers. Using each pair for both its bodies takes 17 slots for two interactions, "
          "but gains only if the reactions can be summed almost for free.",
      .notes = {"N bodies count as N x N interactions, also where a variant evaluates each pair "
                "only once."},
      .needs_gpu = false,
      .uses_one_queue = true,
      .workload = workload,
      .cross_check = cross_check};
  for (const Variant& variant : kVariants) suite.metrics.push_back(throughput(variant));
  suite.metrics = with_titles(std::move(suite.metrics), titles());
  return {suite};
}

}  // namespace warpgauge::nbody_suite
