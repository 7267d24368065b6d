#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "suites/burn/plan.hpp"

namespace warpgauge::burn_suite {
namespace {

using gemm::Element;
using gemm::Family;

/// Each SM gets eight times a tile's results, so none is idle at the end of a product, and a
/// product takes 5 to 40 ms on a GPU of any size. The great depth leaves few results to compare for
/// much work.
gemm::Shape checked_shape(const Device& device, Family family) {
  const auto sms = static_cast<int>(device.sm_count);
  constexpr int kColumns = 8 * gemm::kTileColumns;
  if (family == Family::hopper)
    return {(sms + 1) / gemm::kClusterBlocks * gemm::kHopperTiling.tall_rows, kColumns, 32768};
  return {sms * gemm::kPlainTiling.tall_rows, kColumns, family == Family::fp32 ? 8192 : 16384};
}

/// The first ten windows last a second, since the clock falls fastest then. The others are as long
/// as makes about 120 of them, but no longer than a minute.
std::vector<std::int64_t> window_ends(std::int64_t seconds) {
  const std::int64_t step = std::min<std::int64_t>((seconds + 119) / 120, 60);
  std::vector<std::int64_t> ends{1};
  while (ends.back() < seconds) {
    const std::int64_t last = ends.back();
    ends.push_back(std::min(last < 10 ? last + 1 : (last / step + 1) * step, seconds));
  }
  return ends;
}

void require_options_that_agree(const Options& options) {
  const std::string load = choice_of(kLoadOption, options);
  const std::string fault = choice_of(kInjectOption, options);
  const bool injects = fault != kInjectOption.fallback;
  if (is_vendor_load(options) && injects)
    throw UsageError{"--kernel vendor checks no results, so it cannot go with --inject"};
  if (is_vendor_load(options) && load != kLoadOption.fallback)
    throw UsageError{"--kernel vendor is always steady, so it cannot go with --load"};
  const std::map<std::string, std::string> only_fault{
      {"memory", "memory"}, {"library", "bit"}, {"units", "bit"}};
  if (injects && only_fault.contains(load) && fault != only_fault.at(load))
    throw UsageError{fmt::format("--load {} can only --inject {}", load, only_fault.at(load))};
}

}  // namespace

std::string_view name_of(Element element) {
  const std::map<Element, std::string_view> names{{Element::fp16, "fp16"}, {Element::bf16, "bf16"},
                                                  {Element::tf32, "tf32"}, {Element::fp8, "fp8"},
                                                  {Element::int8, "int8"}, {Element::fp32, "fp32"},
                                                  {Element::fp64, "fp64"}};
  return names.at(element);
}

std::string products_key(Element element) {
  return fmt::format("{}_products", name_of(element));
}

PulseKeys pulse_keys(int hz) {
  return {fmt::format("at_{}hz_ns", hz), fmt::format("at_{}hz_pauses", hz),
          fmt::format("at_{}hz_paused_ns", hz)};
}

bool asks_for(const Options& options, std::string_view load, std::string_view fault) {
  return choice_of(kLoadOption, options) == load && choice_of(kInjectOption, options) == fault;
}

bool is_vendor_load(const Options& options) {
  return choice_of(kKernelOption, options) == "vendor";
}

Family family_for(const Device& device, const Options& options) {
  const Family family = gemm::family_named(choice_of(kKernelOption, options), device);
  return family == Family::ada ? Family::ampere : family;
}

gemm::Element element_of(Family family) {
  if (family == Family::fp32) return gemm::Element::fp32;
  return family < Family::ampere ? gemm::Element::fp16 : gemm::Element::bf16;
}

gemm::Shape shape_of(const Planned& window) {
  const auto size = [&window](const char* key) { return static_cast<int>(window.work.at(key)); };
  return {size("rows"), size("columns"), size("depth")};
}

// The library gets the square product on which it is usually measured.
gemm::Shape vendor_shape(const Device& device, const Options& options) {
  const Family family = family_for(device, options);
  if (family == Family::fp32)
    throw UsageError{"cuBLASLt as the load needs a GPU with tensor cores; leave the option out"};
  const auto side = static_cast<int>(gemm::product_side(device, family, element_of(family)));
  return {side, side, side};
}

std::vector<ProductType> other_types_of(const Device& device, const ProductType& main) {
  const Family family = main.family;
  std::vector<ProductType> types;
  if (family >= Family::turing) types.push_back({family, Element::int8});
  if (family >= Family::ampere)
    types.insert(types.end(), {{family, Element::fp16}, {family, Element::tf32}});
  if (family >= Family::ampere && gemm::own_family(device) >= Family::ada)
    types.push_back({std::max(family, Family::ada), Element::fp8});
  if (family != Family::fp32) types.push_back({Family::fp32, Element::fp32});
  const bool has_tensor_fp64 = family >= Family::ampere && gemm::has_fast_fp64(device);
  types.push_back({has_tensor_fp64 ? Family::ampere : Family::fp32, Element::fp64});
  return types;
}

// Half of the main product's tiles, with an eighth of its bytes in a row. Three copies of the
// inputs and of the results then fit into one of its slots.
gemm::Shape other_shape(const Device& device, const ProductType& type) {
  const gemm::Shape main = checked_shape(device, type.family);
  const auto row_bits = static_cast<int>(main.depth * bits_of(element_of(type.family)) / 8);
  const bool has_own_tiles = type.family == Family::hopper && type.element == Element::fp8;
  const int rows =
      has_own_tiles ? main.rows / gemm::kHopperTiling.tall_rows * gemm::kHopperFp8Tiling.tall_rows
                    : main.rows;
  return {rows, main.columns / 2, row_bits / static_cast<int>(bits_of(type.element))};
}

Workload workload(const std::optional<Device>& device, const Options& options) {
  const std::vector<std::int64_t> seconds = integers_of(kSecondsOption, options);
  if (seconds.size() != 1) throw UsageError{"--seconds takes one number, not a list"};
  const Family family = family_for(device.value(), options);
  require_options_that_agree(options);
  const gemm::Shape shape = is_vendor_load(options) ? vendor_shape(device.value(), options)
                                                    : checked_shape(device.value(), family);
  const Params work{
      {"rows", shape.rows}, {"columns", shape.columns}, {"depth", shape.depth}, {"seed", kSeed}};
  Workload windows;
  for (const std::int64_t end : window_ends(seconds.front()))
    windows.push_back({kWindow, {{kTimeAxis, end}}, work, 1, Timer::host});
  return windows;
}

}  // namespace warpgauge::burn_suite
