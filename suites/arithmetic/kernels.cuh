// The kernel of the arithmetic suite: one block on each SM, all doing the same multiply-adds.
#pragma once

#include <cstdint>

#include "suites/arithmetic/layout.hpp"

namespace warpgauge::arithmetic_suite {

/// Two FP16 numbers in one register.
using HalfPair = std::uint32_t;

__device__ inline float step(float x, float addend) {
  return __fmaf_rn(x, x, addend);
}

__device__ inline double step(double x, double addend) {
  return __fma_rn(x, x, addend);
}

__device__ inline HalfPair step(HalfPair x, [[maybe_unused]] HalfPair addend) {
#if __CUDA_ARCH__ >= 530
  asm("fma.rn.f16x2 %0, %0, %0, %1;" : "+r"(x) : "r"(addend));
#endif
  return x;
}

template <class Value>
inline constexpr int kThreadValues = kThreadValueBytes / sizeof(Value);

/// Multiply-adds in one round of the loop. Counting and branching take three more issue slots, and
/// a longer loop waits for the instruction cache. These were the fastest lengths on an H100.
template <class Value>
inline constexpr int kRoundInstructions = 1024;
template <>
inline constexpr int kRoundInstructions<float> = 512;

/// The values before and after the loop, as the host worked them out.
template <class Value>
struct Problem {
  Value addend;
  Value starts[kStartValues];
  Value ends[kStartValues];
};

/// Where and when a thread is. The kit's Stopwatch does not give the SM.
struct Stamp {
  std::uint32_t sm;
  std::int64_t ns;
  std::int64_t cycles;
};

__device__ inline Stamp stamp_now() {
  Stamp stamp;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(stamp.sm));
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(stamp.ns));
  stamp.cycles = clock64();
  return stamp;
}

template <class Value>
__device__ Value with_a_bit_flipped(Value value) {
  reinterpret_cast<unsigned char*>(&value)[0] ^= 0x80U;
  return value;
}

/// `reports` has a zeroed element for each block.
template <class Value>
__global__ void __launch_bounds__(kThreads, 1)
    multiply_add_kernel(const Problem<Value>* problem, int rounds, Injection injection,
                        BlockReport* reports) {
  constexpr int kValues = kThreadValues<Value>;
  __shared__ Stamp start;
  const Value addend = problem->addend;
  const unsigned first = threadIdx.x % (kStartValues - kValues + 1);
  Value values[kValues];
#pragma unroll
  for (int index = 0; index < kValues; ++index) values[index] = problem->starts[first + index];

  const bool acts_out_fault =
      threadIdx.x == 0 && (injection.sm == Injection::kEverySm || injection.sm == stamp_now().sm);
  if (acts_out_fault && injection.flips_a_bit) values[0] = with_a_bit_flipped(values[0]);

  // No warp starts before the first stamp, and all have ended before the second.
  if (threadIdx.x == 0) start = stamp_now();
  __syncthreads();
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int turn = 0; turn < kRoundInstructions<Value> / kValues; ++turn) {
#pragma unroll
      for (Value& value : values) value = step(value, addend);
    }
  }
  __syncthreads();

  BlockReport& report = reports[blockIdx.x];
  if (threadIdx.x == 0) {
    Stamp end = stamp_now();
    if (acts_out_fault) {
      const std::int64_t until_ns = end.ns + (end.ns - start.ns) * injection.delay_percent / 100;
      while (end.ns < until_ns) end = stamp_now();
    }
    report.cycles = end.cycles - start.cycles;
    report.ns = end.ns - start.ns;
    report.first_sm = start.sm;
    report.last_sm = end.sm;
  }

  // A NaN differs from every value, so it counts as wrong.
  std::uint32_t wrong_values = 0;
#pragma unroll
  for (int index = 0; index < kValues; ++index)
    wrong_values += values[index] != problem->ends[first + index];
  if (wrong_values != 0) atomicAdd(&report.wrong_values, wrong_values);
}

}  // namespace warpgauge::arithmetic_suite
