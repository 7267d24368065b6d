#pragma once

#include <cuda_runtime.h>

#include <functional>

#include "schema/log.hpp"

namespace warpgauge {

/// Calls `enqueue` once to warm up, then `count` more times, and returns the nanoseconds between
/// the events around each. `prepare` is queued before each call and is not timed. The stream is
/// held while the first samples are queued, so the host's time to queue them stays out.
Samples time_on_gpu(
    cudaStream_t stream, std::size_t count, const std::function<void()>& enqueue,
    const std::function<void()>& prepare = [] {});

/// Keeps the stream busy for a fixed time. It waits for no signal, so it cannot deadlock.
void hold_stream(cudaStream_t stream, std::int64_t duration_ns);

__device__ inline std::int64_t gpu_now_ns() {
  std::int64_t ns;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
  return ns;
}

/// Spins on the GPU's nanosecond clock; returns the time that really passed.
__device__ inline std::int64_t spin_for(std::int64_t duration_ns) {
  const std::int64_t start_ns = gpu_now_ns();
  std::int64_t passed_ns = 0;
  while (passed_ns >= 0 && passed_ns < duration_ns) passed_ns = gpu_now_ns() - start_ns;
  return passed_ns;
}

}  // namespace warpgauge
