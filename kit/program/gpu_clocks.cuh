// Reading the GPU's clocks inside a kernel. It includes next to nothing, for headers of kernels.
#pragma once

#include <cstdint>

namespace warpgauge {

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

__device__ inline std::uint32_t sm_id() {
  std::uint32_t id;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  return id;
}

/// One stretch of a kernel, by the SM's counter and by the GPU's nanosecond clock around it.
struct Lap {
  std::int64_t cycles;
  std::int64_t ns;
  /// A preempted block may resume on another SM, whose counter has another origin.
  bool moved;
};

class Stopwatch {
 public:
  __device__ Stopwatch() : sm_(sm_id()), ns_(gpu_now_ns()) { cycles_ = clock64(); }

  __device__ Lap lap() const {
    const std::int64_t cycles = clock64() - cycles_;
    return {cycles, gpu_now_ns() - ns_, sm_id() != sm_};
  }

 private:
  std::uint32_t sm_;
  std::int64_t ns_;
  std::int64_t cycles_;
};

}  // namespace warpgauge
