#pragma once

#include <cstdint>

#include "kit/program/random.hpp"
#include "kit/spec/workload.hpp"

namespace warpgauge::concurrency_suite {

inline constexpr unsigned kThreads = 256;

/// x -> x * factor + addend, modulo 2^32. Many such steps in a row equal one step with other
/// constants, so the check computes at once what the timed kernel computes step by step.
struct Step {
  std::uint32_t factor = 1;
  std::uint32_t addend = 0;

  __host__ __device__ std::uint32_t operator()(std::uint32_t value) const {
    return value * factor + addend;
  }

  [[nodiscard]] Step repeated(std::int64_t times) const {
    Step all;
    while (times-- > 0) all = {all.factor * factor, (*this)(all.addend)};
    return all;
  }
};

/// Its period is 2^32, so a wrong number of steps always gives a wrong word.
inline constexpr Step kStep{1'664'525, 1'013'904'223};

/// Works in place, so that a stage that is missed or runs out of turn leaves a wrong answer. The
/// step is a parameter, or the compiler would merge the steps as the check does.
__global__ void __launch_bounds__(kThreads) compute_kernel(uint4* data, Step step, int operations) {
  uint4& own = data[std::size_t{blockIdx.x} * kThreads + threadIdx.x];
  uint4 values = own;
#pragma unroll 16
  for (int operation = 0; operation < operations; ++operation) {
    values = {step(values.x), step(values.y), step(values.z), step(values.w)};
  }
  own = values;
}

__device__ inline std::uint32_t input_at(std::size_t index) {
  return static_cast<std::uint32_t>(random_bits(kSeed, index));
}

__global__ void fill_kernel(std::uint32_t* words) {
  const std::size_t index = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  words[index] = input_at(index);
}

/// Whether a word differs from `expected` applied to its input. It then overwrites the word with a
/// wrong value, so that the next series cannot pass on what this one left.
struct CheckAndOverwrite {
  std::uint32_t* words;
  Step expected;

  __device__ bool operator()(std::size_t index) const {
    const std::uint32_t found = words[index], right = expected(input_at(index));
    words[index] = ~right;
    return found != right;
  }
};

}  // namespace warpgauge::concurrency_suite
