#include "hardware/architectures.hpp"
#include "suites/tensor/loop.hpp"
#include "suites/tensor/plan.hpp"

namespace warpgauge::tensor_suite {
namespace {

using gemm::Element;
using gemm::Family;

constexpr std::size_t kLoopSamples = 11;
constexpr std::size_t kProductSamples = 12;

bool has_loop(const Device& device, Family family, Element element) {
  switch (element) {
    case Element::fp16:
      return family >= Family::volta;
    case Element::int8:
      return family >= Family::turing;
    case Element::bf16:
    case Element::tf32:
      return family >= Family::ampere;
    case Element::fp8:
      return family >= Family::ada;
    case Element::fp64:
      return family >= Family::ampere && gemm::has_fast_fp64(device);
    default:
      return false;
  }
}

bool has_vendor_product(const Device& device, Element element) {
  if (element == Element::fp64) return true;
  if (element == Element::fp4) return capability_of(device) >= 100;
  if (element == Element::fp8) return capability_of(device) >= 89;
  return has_loop(device, gemm::own_family(device), element);
}

/// Only the library reaches the best instruction of a B200, and a GPU without tensor cores has
/// nothing else to measure here.
bool verdict_needs_vendor(const Device& device, Element element) {
  if (gemm::has_faster_instruction(device)) return element != Element::fp64;
  return gemm::own_family(device) == Family::fp32;
}

/// A launch lasts one to four million cycles, against a few hundred for starting and ending.
Planned loop(const Type& type, Family family) {
  const LoopShape shape = loop_shape(family, type.element);
  const std::int64_t iterations = shape.rows == kWgmmaLoop.rows ? 2048 : 4096;
  const auto depth = static_cast<std::int64_t>(shape.row_bytes * 8 / bits_of(type.element));
  return {.name = type.key,
          .work = {{"family", static_cast<int>(family)},
                   {"iterations", iterations},
                   {"sm_operations",
                    iterations * shape.copies * shape.rows * shape.columns * depth * 2},
                   {"seed", kSeed}},
          .count = kLoopSamples,
          .timer = Timer::cycles};
}

Planned product(std::string name, std::int64_t side) {
  return {.name = std::move(name),
          .work = {{"side", side}, {"operations", 2 * side * side * side}, {"seed", kSeed}},
          .count = kProductSamples};
}

}  // namespace

Family family_for(const Device& device, const Options& options) {
  return gemm::family_named(choice_of(kKernelOption, options), device);
}

Workload workload(const std::optional<Device>& device, const Options& options) {
  const Family family = family_for(device.value(), options);
  const bool is_forced = choice_of(kKernelOption, options) != kKernelOption.fallback;
  const bool is_brief = is_for_verdict_only(options);
  Workload planned;
  for (const Type& type : kTypes) {
    const std::string key = type.key;
    const std::int64_t side = gemm::product_side(device.value(), family, type.element);
    if (has_loop(device.value(), family, type.element)) {
      planned.push_back(loop(type, family));
      if (bits_of(type.element) == 16) planned.push_back(product("gemm_" + key, side));
      if (type.element == Element::fp16 && !is_brief) planned.push_back(product(kPortable, side));
      if (type.element == Element::fp8 && family == Family::hopper) {
        // The logs of release 2 lack it.
        planned.emplace_back(product(kOurFp8, side)).is_optional = true;
      }
    }
    if (is_brief && !verdict_needs_vendor(device.value(), type.element)) continue;
    if (!is_forced && has_vendor_product(device.value(), type.element))
      planned.push_back(product("vendor_" + key, side));
  }
  return planned;
}

}  // namespace warpgauge::tensor_suite
