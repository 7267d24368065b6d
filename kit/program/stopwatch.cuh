// Timing from inside a kernel, in SM cycles.
#pragma once

#include <cstdint>
#include <functional>

#include "kit/program/session.hpp"
#include "kit/program/timing.cuh"

namespace warpgauge {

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

/// Calls `launch` until it returns a lap that stayed on one SM.
Lap undisturbed(const std::function<Lap()>& launch);

/// Warms up, then logs the cycles of `planned.count` launches, with their median time as
/// `median_ns` for cross_check_cycles. `launch` checks its own output.
void log_laps(Session& session, const Planned& planned, const std::function<Lap()>& launch);

}  // namespace warpgauge
