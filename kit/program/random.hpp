#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define WARPGAUGE_ANYWHERE __host__ __device__
#else
#define WARPGAUGE_ANYWHERE
#endif

namespace warpgauge {

/// Element `index` of the random sequence `seed`, the same on host and GPU. It needs no state, so
/// a checker can compute any element again. The constants are SplitMix64's.
WARPGAUGE_ANYWHERE inline std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  // Every bit of the seed counts. The XOR makes the second term 0 for seeds from 2^24 to 2^25,
  // which is where those of the published workloads lie, so that their data stays the same.
  const std::uint64_t start = (seed << 40U) | ((seed >> 24U) ^ 1U);
  std::uint64_t bits = start + (index + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

/// Likewise, in [0, 1).
WARPGAUGE_ANYWHERE inline float random_unit(std::uint64_t seed, std::uint64_t index) {
  return static_cast<float>(random_bits(seed, index) >> 40U) * 0x1p-24F;
}

}  // namespace warpgauge
