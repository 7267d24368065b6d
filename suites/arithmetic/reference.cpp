#include "suites/arithmetic/reference.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kit/program/random.hpp"
#include "kit/spec/workload.hpp"
#include "suites/arithmetic/layout.hpp"

namespace warpgauge::arithmetic_suite {
namespace {

constexpr int kHalfFractionBits = 10;
constexpr double kSmallestNormalHalf = 0x1p-14;

/// The distance between the FP16 numbers around `value`.
double half_spacing(double value) {
  constexpr std::uint64_t kExponentBits = 0x7ffULL << 52U;
  const auto power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & kExponentBits);
  return std::max(power, kSmallestNormalHalf) / (1 << kHalfFractionBits);
}

double step(double x, int value_bytes) {
  if (value_bytes == 8) return std::fma(x, x, kAddend);
  // A double holds the product and sum of such FP16 numbers exactly, so this too rounds only once.
  if (value_bytes == 2) return rounded_to_half(x * x + kAddend);
  return std::fma(static_cast<float>(x), static_cast<float>(x), static_cast<float>(kAddend));
}

}  // namespace

std::vector<double> start_values(std::size_t count) {
  std::vector<double> values(count);
  for (std::size_t index = 0; index < count; ++index)
    values[index] = rounded_to_half(2 * random_unit(kSeed, index) - 1);
  return values;
}

std::vector<double> after_steps(std::vector<double> values, std::int64_t steps, int value_bytes) {
  for (std::int64_t done = 0; done < steps; ++done) {
    for (double& value : values) value = step(value, value_bytes);
  }
  return values;
}

double rounded_to_half(double value) {
  const double spacing = half_spacing(value);
  return std::rint(value / spacing) * spacing;
}

std::uint16_t half_bits(double value) {
  const double size = std::abs(value);
  // The leading 1 of a normal number carries into the exponent, which is therefore one short.
  const int exponent = std::ilogb(std::max(size, kSmallestNormalHalf) / kSmallestNormalHalf);
  const int bits = (exponent << kHalfFractionBits) + static_cast<int>(size / half_spacing(size));
  return static_cast<std::uint16_t>(std::signbit(value) ? bits + 0x8000 : bits);
}

}  // namespace warpgauge::arithmetic_suite
