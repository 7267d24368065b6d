// What becomes of a thread's sums. Each kernel stores a RoundedOutput in its own way. For any other
// output it calls `deliver(output, sums, offset_of)`, which that output's namespace defines. Sums
// of 32 bits come in pairs that are neighbours in a row, and one of FP64 is a pair by itself.
// `offset_of(i)` is where pair i starts in C, in words of 32 bits.
//
// Before each step through the depth, a block's first warp calls `pace(output)`. While that waits,
// the whole block runs out of work.
#pragma once

#include "kit/gemm/product.hpp"

namespace warpgauge::gemm {

__device__ inline void pace(const RoundedOutput&) {}

/// Hides a value from the compiler. What is computed from it after a loop can then not be computed
/// before the loop, where it would take registers that the sums need.
__device__ inline int fresh(int value) {
  asm volatile("" : "+r"(value));
  return value;
}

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

}  // namespace warpgauge::gemm
