// The portable product from Ampere on, where asynchronous copies fill a ring of stages.
//
// Each copy and each load of a fragment takes time from the tensor cores, so the tile is the
// largest whose sums fit the registers. That leaves no room for a second set of fragments. A warp
// holds its rows of A, passes B's columns by them, and reloads each row after its last use.
#pragma once

#include "kit/gemm/mma.cuh"
#include "kit/gemm/output.cuh"
#include "kit/gemm/portable_stage.cuh"

namespace warpgauge::gemm::portable {

/// Three tall stages fit the 99 KiB of the smallest such GPU.
inline constexpr int kAsyncStages = 3;
/// The fragments of B in a warp's slice.
inline constexpr int kBParts = kWarpSide / 16;

/// A step has eight turns, one for each fragment of B. Copies go in pairs, which is faster on
/// Hopper than one in each turn, or all at once.
__device__ constexpr int turn_of_copy(int copy) {
  return copy < 6 ? copy / 2 * 2 + 1 : 6;
}

template <int kRows>
__device__ inline void start_copy(const Source<kRows>& source, std::uint32_t stage, int copy,
                                  bool wanted) {
  asm volatile(
      "{.reg .pred p; setp.ne.b32 p, %2, 0;"
      " @p cp.async.cg.shared.global.L2::128B [%0], [%1], 16;}" ::"r"(stage + source.to(copy)),
      "l"(source.from(copy)), "r"(int{wanted})
      : "memory");
  if (copy == kCopies<kRows> - 1) asm volatile("cp.async.commit_group;" ::: "memory");
}

__device__ inline void wait_for_next_stage() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kAsyncStages - 2) : "memory");
  __syncthreads();
}

template <Element kElement, int kRows, class Output>
__device__ inline void sum_with_async_copies(Sums<kElement, kRows>& sums, Source<kRows> source,
                                             int steps, char* stages, const Output& output) {
  constexpr int kAParts = kRows / 2 / 16, kTurns = kSlices * kBParts;
  constexpr int kLastStage = (kAsyncStages - 1) * kStageBytes<kRows>;
  static_assert(turn_of_copy(kCopies<kRows> - 1) < kTurns - 1);
  __builtin_assume(steps > 0);
  const auto memory = static_cast<std::uint32_t>(__cvta_generic_to_shared(stages));
#pragma unroll
  for (int stage = 0; stage < kAsyncStages - 1; ++stage, source.advance()) {
#pragma unroll
    for (int copy = 0; copy < kCopies<kRows>; ++copy)
      start_copy(source, memory + stage * kStageBytes<kRows>, copy, true);
  }
  wait_for_next_stage();
  std::uint32_t reading = memory, writing = memory + kLastStage;
  const int a_at[]{fresh(a_offset<kRows>(0)), fresh(a_offset<kRows>(1))};
  const int b_at[]{fresh(b_offset<kRows>(0)), fresh(b_offset<kRows>(1))};
  Fragment a[kAParts], b[2];
#pragma unroll
  for (int row = 0; row < kAParts; ++row) load_fragment(a[row], reading + a_at[0], row);
  load_fragment(b[0], reading + b_at[0], 0);
#pragma unroll 1
  for (int left = steps; left > 0; --left, source.advance()) {
    if (threadIdx.x < 32) pace(output);
#pragma unroll
    for (int turn = 0; turn < kTurns; ++turn) {
      const int part = turn % kBParts, next_slice = (turn + 1) / kBParts % kSlices;
      if (turn == kTurns - 1) {
        wait_for_next_stage();
        writing = reading;
        reading = reading == memory + kLastStage ? memory : reading + kStageBytes<kRows>;
      }
      load_fragment(b[(turn + 1) % 2], reading + b_at[next_slice], (part + 1) % kBParts);
#pragma unroll
      for (int copy = 0; copy < kCopies<kRows>; ++copy) {
        if (turn_of_copy(copy) == turn) start_copy(source, writing, copy, left >= kAsyncStages);
      }
#pragma unroll
      for (int row = 0; row < kAParts; ++row) {
#pragma unroll
        for (int side = 0; side < 2; ++side) {
          // Going back and forth lets each instruction reuse an operand of the one before it.
          const int half = side ^ row % 2;
          mma_16x8<Family::ampere, kElement>(sums + (row * 8 + part * 2 + half) * 4, a[row],
                                             b[turn % 2] + half * 2);
        }
        if (part == kBParts - 1) load_fragment(a[row], reading + a_at[next_slice], row);
      }
    }
  }
  __syncthreads();
}

}  // namespace warpgauge::gemm::portable
