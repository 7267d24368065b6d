#pragma once

#include "kit/program/gpu_clocks.cuh"
#include "suites/burn/checked_output.hpp"
#include "suites/tensor/gemm/matrices.hpp"

namespace warpgauge::burn_suite {

__device__ inline std::int64_t cell_of(std::int64_t offset, int columns) {
  return offset / columns / gemm::kCellSide * (columns / gemm::kCellSide) +
         offset % columns / gemm::kCellSide;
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
template <gemm::Element, int kCount, class OffsetOf>
__device__ inline void deliver(const CheckedOutput& output, float (&sums)[kCount],
                               OffsetOf offset_of) {
  const auto sm = static_cast<int>(sm_id());
  float first = sums[0];
  inject(output.injection, sm, first);
  const auto sum = [&](int index) { return index == 0 ? first : sums[index]; };

  if (output.sm_of_cell != nullptr) {
#pragma unroll
    for (int pair = 0; pair < kCount / 2; ++pair) {
      *reinterpret_cast<float2*>(output.results + offset_of(pair)) = {sum(2 * pair),
                                                                      sum(2 * pair + 1)};
    }
    // A thread's sums lie in two cells at most.
    output.sm_of_cell[cell_of(offset_of(0), output.columns)] = sm;
    output.sm_of_cell[cell_of(offset_of(kCount / 2 - 1), output.columns)] = sm;
    return;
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
