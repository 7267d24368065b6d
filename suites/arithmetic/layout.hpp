// What the spec, the kernel and the host's side of the arithmetic suite agree on.
#pragma once

#include <cstdint>

namespace warpgauge::arithmetic_suite {

inline constexpr int kThreads = 1024;
/// The running values of one thread. They fill 32 registers, so a block needs over half of an SM's
/// 65536 and no SM can take a second block.
inline constexpr int kThreadValueBytes = 128;
/// How many different values the threads start from. The host works out where each must end.
inline constexpr int kStartValues = 64;

/// Each step turns x into x * x + kAddend. That stays between -2 and 2 and is chaotic, so an error
/// in one step grows until the end instead of fading. The number is exact in FP16, and is the
/// one near -1.9 with which FP16 takes longest to repeat itself.
inline constexpr double kAddend = -1926.0 / 1024;

/// What one block saw in one launch.
struct BlockReport {
  std::int64_t cycles;
  std::int64_t ns;
  std::uint32_t first_sm;
  std::uint32_t last_sm;  ///< A preempted block may resume on another SM.
  std::uint32_t wrong_values;
};

/// A fault that the kernel is to act out, for `--inject`.
struct Injection {
  static constexpr std::int64_t kEverySm = -1;

  std::int64_t sm = kEverySm;
  bool flips_a_bit = false;
  std::int64_t delay_percent = 0;
};

}  // namespace warpgauge::arithmetic_suite
