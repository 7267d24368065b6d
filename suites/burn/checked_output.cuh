#pragma once

#include "kit/program/gpu_clocks.cuh"
#include "suites/burn/checked_output.hpp"

namespace warpgauge::burn_suite {

__device__ inline std::uint32_t patch_of(std::uint32_t offset, std::uint32_t columns) {
  return offset / columns / kPatchSide * (columns / kPatchSide) + offset % columns / kPatchSide;
}

__device__ inline void add_to_tally(Tally& tally, const Tally& found) {
  atomicAdd(&tally.wrong_results, found.wrong_results);
  atomicOr(&tally.flipped_bits, found.flipped_bits);
  atomicOr(&tally.not_a_number, found.not_a_number);
}

__device__ inline void inject(const Injection& injection, int sm, float& sum) {
  if (sm != injection.sm || threadIdx.x != 0) return;
  if (injection.used != nullptr && atomicExch(injection.used, 1) != 0) return;
  sum = __uint_as_float((__float_as_uint(sum) ^ injection.flip_bits) | injection.set_bits);
}

/// See gemm/output.cuh.
template <int kCount, class OffsetOf>
__device__ inline void deliver(const CheckedOutput& output, float (&sums)[kCount],
                               OffsetOf offset_of) {
  const auto sm = static_cast<int>(sm_id());
  float first = sums[0];
  inject(output.injection, sm, first);
  const auto sum = [&](int index) { return index == 0 ? first : sums[index]; };

  if (output.sm_of_patch != nullptr) {
#pragma unroll
    for (int pair = 0; pair < kCount / 2; ++pair) {
      *reinterpret_cast<float2*>(output.results + offset_of(pair)) = {sum(2 * pair),
                                                                      sum(2 * pair + 1)};
    }
    // In no kernel do 16 pairs in a row of a thread's sums reach into a second patch.
#pragma unroll
    for (int pair = 0; pair < kCount / 2; pair += 16)
      output.sm_of_patch[patch_of(offset_of(pair), output.columns)] = sm;
    return;
  }

  // Few registers are left for loads in flight, so all lines are asked for first.
#pragma unroll
  for (int pair = 0; pair < kCount / 2; ++pair) {
    if (pair % 8 < 2)
      asm volatile("prefetch.global.L2 [%0];" ::"l"(output.results + offset_of(pair)));
  }
  Tally found{};
#pragma unroll
  for (int pair = 0; pair < kCount / 2; ++pair) {
    const uint2 expected = __ldcs(reinterpret_cast<const uint2*>(output.results + offset_of(pair)));
    const std::uint32_t left = __float_as_uint(sum(2 * pair)) ^ expected.x;
    const std::uint32_t right = __float_as_uint(sum(2 * pair + 1)) ^ expected.y;
    found.wrong_results += min(left, 1U) + min(right, 1U);
    found.flipped_bits |= left | right;
  }
  if (found.wrong_results == 0) return;
#pragma unroll
  for (int index = 0; index < kCount; ++index) found.not_a_number |= isnan(sum(index));
  add_to_tally(output.tallies[sm % kMostSms], found);
}

}  // namespace warpgauge::burn_suite
