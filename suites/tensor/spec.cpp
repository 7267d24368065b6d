#include <fmt/format.h>

#include <algorithm>

#include "kit/spec/cycles.hpp"
#include "kit/spec/derivations.hpp"
#include "suites/tensor/floors.hpp"
#include "suites/tensor/plan.hpp"

namespace warpgauge::tensor_suite {
namespace {

using gemm::Element;
using gemm::for_our_kernels;
using gemm::has_faster_instruction;
using gemm::kClockedTolerancePercent;
using gemm::own_family;

/// Says why a series is absent, if the workload has none of this name.
void require_planned(const Evidence& evidence, const std::string& name, const Type& type) {
  if (!evidence.gpu || evidence.has(name) ||
      std::ranges::count(evidence.block.skips, name, &Skip::name) > 0) {
    return;
  }
  if (evidence.block.options.contains(kKernelOption.name))
    throw NoValue{"the kernels that --kernel chose do not include it"};
  if (own_family(*evidence.gpu) == gemm::Family::fp32)
    throw NoValue{"this GPU has no tensor cores"};
  if (is_for_verdict_only(evidence.block.options) &&
      std::ranges::count(workload(evidence.gpu, {}), name, &Planned::name) > 0) {
    throw NoValue{kLeftOutOfCheck};
  }
  if (type.element == Element::fp8 && has_faster_instruction(*evidence.gpu))
    throw NoValue{"this GPU runs FP8 only through tcgen05, which warpgauge lacks; see vendor_fp8"};
  throw NoValue{fmt::format("this GPU's tensor cores have no fast {}", type.label)};
}

Derivation if_planned(const std::string& name, const Type& type, Derivation derive) {
  return [name, type, derive = std::move(derive)](const Evidence& evidence) {
    require_planned(evidence, name, type);
    return derive(evidence);
  };
}

double per_cycle(const Series& loop, double cycles) {
  return param(loop.work, "sm_operations") / cycles;
}

double tera_per_second(const Series& product, double ns) {
  return param(product.work, "operations") / ns / 1e3;
}

MetricSpec rate(std::string key, const Type& type, std::string summary) {
  const bool is_integer = type.element == Element::int8;
  MetricSpec metric{.key = std::move(key),
                    .summary = std::move(summary),
                    .unit = is_integer ? "TOP/s" : "TFLOP/s",
                    .tolerance_percent = kClockedTolerancePercent,
                    .bound = for_our_kernels(rate_bound(type.element))};
  metric.aspect = Aspect::tensor;
  if (bits_of(type.element) == 16) metric.roof = Roof{Roof::Kind::compute, "Tensor"};
  return metric;
}

MetricSpec loop_rate(const Type& type) {
  MetricSpec metric =
      rate(type.key, type, fmt::format("The {} matrix instruction in a loop", type.label));
  metric.title = fmt::format("Tensor cores, {} instruction", type.label);
  metric.family = type.element == Element::int8 ? "Integer instruction" : "Instructions";
  // A loop is so short that its rate depends on the moment at which the GPU lowers its clock.
  metric.scatter_percent = 12;
  metric.derive = if_planned(type.key, type, [type](const Evidence& evidence) {
    const Series& loop = evidence.one(type.key);
    if (!evidence.gpu) throw NoValue{"there is no GPU"};
    const auto sms = static_cast<double>(evidence.gpu->sm_count);
    return Metric{.value = sms * param(loop.work, "sm_operations") / param(loop.seen, "median_ns") /
                           1e3};
  });
  return metric;
}

MetricSpec loop_per_clock(const Type& type) {
  MetricSpec metric{
      .key = std::string{type.key} + "_per_clock",
      .title = fmt::format("Tensor cores, {} per clock", type.label),
      .summary = fmt::format("{} operations an SM and cycle, on the slowest SM", type.label),
      .unit = "ops/cycle",
      .family = "Instructions per clock",
      .tolerance_percent = kGpuTolerancePercent,
      .bound = for_our_kernels(per_clock_bound(type.element)),
      .derive = if_planned(type.key, type, single(type.key, per_cycle))};
  metric.aspect = Aspect::tensor;
  metric.floor = per_clock_floor(type.element);
  if (type.element == Element::fp16) metric.verdict_title = "Tensor cores per clock";
  return metric;
}

/// `kernel` ends its title, and says whose kernel it is.
MetricSpec product(const std::string& key, const Type& type, std::string_view kernel,
                   std::string summary) {
  MetricSpec metric = rate(key, type, std::move(summary));
  metric.title = fmt::format("Tensor cores, {} matrix product{}", type.label, kernel);
  metric.family = type.element == Element::int8 ? "Integer matrix product" : "Matrix products";
  metric.derive = if_planned(key, type, single(key, tera_per_second));
  return metric;
}

MetricSpec vendor_product(const Type& type) {
  MetricSpec metric = product(std::string{"vendor_"} + type.key, type, " with cuBLASLt",
                              fmt::format("cuBLASLt's fastest {} matrix product", type.label));
  metric.bound = rate_bound(type.element);
  // In the other types, the library's speed changes too much from version to version.
  if (bits_of(type.element) != 16) metric.tolerance_percent.reset();
  return metric;
}

std::vector<MetricSpec> metrics() {
  const Type &fp16 = kTypes[0], &bf16 = kTypes[1], &fp8 = kTypes[3];
  MetricSpec our_fp8 = product(kOurFp8, fp8, "", "Our own FP8 matrix product, with FP32 sums");
  our_fp8.has_later_series = true;
  MetricSpec headline = product("gemm_fp16", fp16, "", "Our own FP16 matrix product");
  headline.headline = true;
  headline.verdict_title = "Tensor cores";
  std::vector<MetricSpec> all{product("gemm_bf16", bf16, "", "Our own BF16 matrix product"),
                              headline, our_fp8,
                              product(kPortable, fp16, " with the portable kernel",
                                      "Our FP16 matrix product for GPUs other than Hopper")};
  for (const Type& type : kTypes) all.push_back(vendor_product(type));
  for (const auto make : {loop_rate, loop_per_clock}) {
    for (const Type& type : kTypes) {
      if (type.has_loop) all.push_back(make(type));
    }
  }
  return all;
}

/// Our product is made of the loop's instruction, so at no clock can it outrun the loop. This is
/// only a warning, since another process may have interrupted the loop.
void check_product_against_loop(const Evidence& evidence, const Machine& machine,
                                const std::string& key, Findings& findings) {
  const std::string name = "gemm_" + key;
  if (!evidence.has(key) || !evidence.has(name) || !machine.limits.sm_clock_ghz) return;
  const Series &loop = evidence.one(key), &own = evidence.one(name);
  const double most = per_cycle(loop, median_of(loop)) * machine.limits.sm_clock_ghz->impossible *
                      static_cast<double>(machine.gpu.value().sm_count) / 1e3;
  const double found = tera_per_second(own, median_of(own));
  if (found <= most) return;
  findings.push_back({Code::suite_caveat, name,
                      fmt::format("at most the {:.0f} TFLOP/s that {}_per_clock allows", most, key),
                      fmt::format("{:.0f} TFLOP/s, so something slowed the loop", found)});
}

Findings cross_check(const Evidence& evidence, const Machine& machine) {
  Findings findings;
  for (const Type& type : kTypes) {
    if (evidence.has(type.key)) cross_check_cycles(evidence, machine, type.key, findings);
    check_product_against_loop(evidence, machine, type.key, findings);
    const std::string vendor = std::string{"vendor_"} + type.key;
    if (evidence.has(vendor) && !evidence.one(vendor).seen.contains("cublaslt_version"))
      findings.push_back({Code::missing_record, vendor, "the version of cuBLASLt", "none"});
  }
  if (has_faster_instruction(machine.gpu.value())) {
    findings.push_back({Code::suite_caveat, "", "kernels with this GPU's best instruction, tcgen05",
                        "ours with the slower mma.sync; the vendor_ figures show what it can do"});
  }
  return findings;
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  SuiteSpec spec{
      .name = "tensor",
      .group = "microbench",
      .summary = "Tensor cores: each instruction in a loop, and whole matrix products",
      .lesson =
          "Tensor cores do a fixed number of operations in each cycle, and a good matrix product "
          "keeps them busy nearly all the time. What is left to vary is the clock, which falls "
          "as soon as they draw power. So the fastest kernel is the one that moves the fewest "
          "bytes, and two healthy cards agree per clock while their TFLOP/s differ.",
      .notes = {"Products are timed in short bursts on normal random values. A long load runs at "
                "a lower clock, and simpler values run at a higher one.",
                "On compute capability 10.x and 11.0 our kernels do not use the best instruction, "
                "so only the vendor_ figures show what such a GPU can do."},
      .reaches_power_limit = true,
      .options = {kKernelOption, kInjectOption, kScopeOption},
      .workload = workload,
      .metrics = metrics(),
      .cross_check = cross_check};
  spec.in_check = true;
  spec.uses_one_queue = true;
  return {spec};
}

}  // namespace warpgauge::tensor_suite
