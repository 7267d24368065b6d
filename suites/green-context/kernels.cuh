#pragma once

#include <cmath>
#include <cstdint>

#include "kit/program/stopwatch.cuh"

namespace warpgauge::green_context_suite {

struct Job {
  const float* input;
  float* output;
  std::size_t elements;
  int steps;
  /// A flag for each %smid, set where a block ran.
  std::uint8_t* sms_used;
  /// If not null, host memory to which the launch writes its number as it starts.
  volatile std::int64_t* started;
  std::int64_t launch;
};

/// The sum of sin(a) cos(a) over `steps` angles evenly spread from the input to 1 more. The
/// hardware's own sine and cosine take the same time whatever the compiler.
__device__ inline void work(const Job& job) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index == 0 && job.started != nullptr) *job.started = job.launch;
  if (threadIdx.x == 0) job.sms_used[sm_id()] = 1;
  if (index >= job.elements) return;
  const float first = job.input[index];
  const float stride = 1 / static_cast<float>(job.steps);
  float turn = 0, sum = 0;
  for (int step = 0; step < job.steps; ++step, ++turn) {
    const float angle = fmaf(turn, stride, first);
    sum = fmaf(__sinf(angle), __cosf(angle), sum);
  }
  job.output[index] = sum;
}

/// The same sum in closed form.
inline double expected_sum(double first, int steps) {
  const double stride = 1.0 / steps;
  return std::sin(1.0) * std::sin(2 * first + 1 - stride) / (2 * std::sin(stride));
}

// Two names for one piece of work, by which their CUPTI records are told apart.

__global__ void small_kernel(Job job) {
  work(job);
}

__global__ void load_kernel(Job job) {
  work(job);
}

/// %smid can have gaps, so it may exceed the number of SMs.
__global__ void count_sm_ids(std::uint32_t* count) {
  asm("mov.u32 %0, %%nsmid;" : "=r"(*count));
}

}  // namespace warpgauge::green_context_suite
