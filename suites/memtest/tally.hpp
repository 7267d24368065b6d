#pragma once

#include <cstdint>

namespace warpgauge::memtest_suite {

/// 64 bits that were read back wrong.
struct Mismatch {
  std::uint64_t offset_bytes;
  std::uint64_t expected;
  std::uint64_t found;
};

/// What one pattern found in one region. The types are those that CUDA's atomics take.
struct Tally {
  static constexpr unsigned kKept = 4;

  unsigned long long wrong_words = 0;  ///< Of 32 bits.
  unsigned long long first_offset_bytes = ~0ULL;
  unsigned long long last_offset_bytes = 0;
  unsigned offered = 0;  ///< The first kKept mismatches that threads offered are kept.
  Mismatch kept[kKept]{};
};

}  // namespace warpgauge::memtest_suite
