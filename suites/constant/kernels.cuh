// The kernels of the constant suite, each run by one thread. The compiler keeps instructions on
// their side of a clock read, but would merge and hoist constant loads if it could. This code is
// written so that it cannot, which tests/suites/sass/test_global_and_constant.py checks.
#pragma once

#include <cstdint>

#include "kit/program/stopwatch.cuh"
#include "suites/constant/layout.hpp"

namespace warpgauge::constant_suite {

__constant__ __align__(1024) std::uint32_t table[kTableBytes / kWordBytes];

/// Far from the traced words and from each other, so that no line of any cache holds two.
inline constexpr std::uint32_t kFarOffset = 16 * 1024;
inline constexpr std::uint32_t kFartherOffset = 32 * 1024;

struct Report {
  Lap lap;
  /// The bits of a sum, or where a chase ended.
  std::uint32_t result;
  std::int64_t cycles[kTraceWords];
};

__device__ inline std::uint32_t word_at(std::uint32_t offset) {
  std::uint32_t word;
  asm volatile("ld.const.u32 %0, [%1];"
               : "=r"(word)
               : "l"(__cvta_generic_to_constant(table) + offset));
  return word;
}

__device__ inline float float_at(std::uint32_t offset) {
  return __uint_as_float(word_at(offset));
}

/// In floating point, as two integer adds would become one instruction of three operands.
__device__ inline float add(float left, float right) {
  float sum;
  asm volatile("add.rn.f32 %0, %1, %2;" : "=f"(sum) : "f"(left), "f"(right));
  return sum;
}

/// In 64 bits throughout: for 32, the compiler may read the clock with S2UR, which is slow.
template <class Work>
__device__ inline std::int64_t cycles_of(Work work) {
  const std::int64_t start = clock64();
  work();
  return clock64() - start;
}

/// Adds up the words from `offset` on, timing each. It is called, not inlined, so that a prefetch
/// and the timed pass are separate loads.
template <Way kWay>
__device__ __noinline__ float sum_words(std::uint32_t offset, volatile std::int64_t* cycles) {
  // A store to global memory would load its descriptor from constant memory.
  __builtin_assume(__isShared(const_cast<std::int64_t*>(cycles)));
  const std::size_t first = __cvta_generic_to_constant(table) + (kWay == Way::indexed ? offset : 0);
  float sum = __uint_as_float(threadIdx.x);
#pragma unroll
  for (int word = 0; word < kTraceWords; ++word) {
    cycles[word] = cycles_of([&] {
      float value;
      asm volatile("ld.const.f32 %0, [%1];" : "=f"(value) : "l"(first + word * kWordBytes));
      sum = add(sum, value);
    });
    // Never taken. It keeps the add from being put off, and neighbouring loads from becoming one.
    if (sum < 0) asm volatile("exit;");
  }
  return sum;
}

__global__ void trace_kernel(Way prefetch, Way timed, Report* report) {
  __shared__ std::int64_t cycles[kTraceWords];
  // Zero, but unknown to the compiler, which must therefore index by a register.
  const std::uint32_t offset = threadIdx.x * kWordBytes;
  const Stopwatch stopwatch;
  // Brings the indexed code into the instruction cache, without caching any of the traced words.
  float sum = sum_words<Way::indexed>(offset + kFarOffset, cycles + threadIdx.x);
#pragma unroll 1
  for (int pass = 0; pass < 2; ++pass) {
    const Way way = pass == 0 ? prefetch : timed;
    if (way == Way::immediate) sum += sum_words<Way::immediate>(0, cycles + threadIdx.x);
    if (way == Way::indexed) sum += sum_words<Way::indexed>(offset, cycles + threadIdx.x);
  }
  report->lap = stopwatch.lap();
  report->result = __float_as_uint(sum);
#pragma unroll 1
  for (int word = 0; word < kTraceWords; ++word) report->cycles[word] = cycles[word];
}

enum class Operands { no_add, registers, one_constant, two_constants };

struct TimedSum {
  float sum;
  std::int64_t cycles;
};

template <Operands kOperands>
__device__ __noinline__ TimedSum timed_add(float left, float right) {
  float sum = left;
  const std::int64_t cycles = cycles_of([&] {
    if (kOperands == Operands::registers) sum = add(left, right);
    if (kOperands == Operands::one_constant) sum = add(left, float_at(kFarOffset));
    if (kOperands == Operands::two_constants) {
      sum = add(float_at(kFarOffset), float_at(kFartherOffset));
    }
  });
  return {sum, cycles};
}

/// Reports the last of `passes`, so a second pass finds its constants warm.
template <Operands kOperands>
__global__ void add_kernel(int passes, float left, float right, Report* report) {
  // Computed, since a kernel's parameters are themselves constants.
  const float zero = __uint_as_float(threadIdx.x);
  TimedSum timed{left + zero, 0};
  const Stopwatch stopwatch;
#pragma unroll 1
  for (int pass = 0; pass < passes; ++pass) timed = timed_add<kOperands>(timed.sum, right + zero);
  report->lap = stopwatch.lap();
  report->result = __float_as_uint(timed.sum);
  report->cycles[0] = timed.cycles;
}

/// More steps than the longest chain has links, and a prime, so that no chain ends where it began.
inline constexpr int kWarmUpSteps = 1021;

/// Each link holds the offset of the next, so a step is one load and nothing else.
__global__ void chase_kernel(Report* report) {
  std::uint32_t offset = threadIdx.x;
#pragma unroll 1
  for (int step = 0; step < kWarmUpSteps; ++step) offset = word_at(offset);
  const Stopwatch stopwatch;
#pragma unroll 64
  for (int step = 0; step < kChaseSteps; ++step) offset = word_at(offset);
  report->lap = stopwatch.lap();
  report->result = offset;
}

}  // namespace warpgauge::constant_suite
