// How a thread hands over its sums. A kernel calls `deliver<element>(output, sums, offset_of)`,
// where sums 2i and 2i + 1 are neighbours in a row, and `offset_of(i)` is their index in C.
#pragma once

#include "suites/tensor/gemm/product.hpp"

namespace warpgauge::gemm {

/// Two 16-bit values in one word, `low` first in memory.
template <Element kElement>
__device__ inline std::uint32_t rounded_pair(float low, float high) {
  std::uint32_t pair;
  if constexpr (kElement == Element::bf16) {
    asm("cvt.rn.bf16x2.f32 %0, %2, %1;" : "=r"(pair) : "f"(low), "f"(high));
  } else {
    asm("{.reg .f16 l, h; cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h};}"
        : "=r"(pair)
        : "f"(low), "f"(high));
  }
  return pair;
}

template <Element kElement, int kCount, class OffsetOf>
__device__ inline void deliver(const RoundedOutput& output, float (&sums)[kCount],
                               OffsetOf offset_of) {
#pragma unroll
  for (int pair = 0; pair < kCount / 2; ++pair) {
    *reinterpret_cast<std::uint32_t*>(static_cast<std::uint16_t*>(output.c) + offset_of(pair)) =
        rounded_pair<kElement>(sums[2 * pair], sums[2 * pair + 1]);
  }
}

}  // namespace warpgauge::gemm
