// The kernel's sum, done on the host. A multiply-add rounds once, to the nearest number, on every
// GPU, so the results must agree bit for bit.
#pragma once

#include <cstdint>
#include <vector>

namespace warpgauge::arithmetic_suite {

/// `count` seeded values between -1 and 1 that are exact in FP16.
std::vector<double> start_values(std::size_t count);

/// Each value after `steps` steps of x * x + kAddend in FP16, FP32 or FP64, for a `value_bytes` of
/// 2, 4 or 8.
std::vector<double> after_steps(std::vector<double> values, std::int64_t steps, int value_bytes);

/// The nearest FP16 number, for a value within FP16's range. A tie goes to the even one.
double rounded_to_half(double value);

/// The encoding of a value that is exact in FP16.
std::uint16_t half_bits(double value);

}  // namespace warpgauge::arithmetic_suite
