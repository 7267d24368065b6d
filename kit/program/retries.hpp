// When a measurement was disturbed, and how it is tried again. Free of CUDA, so that it is tested
// without a GPU.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "schema/log.hpp"

namespace warpgauge {

/// One kernel that did nothing but read the clocks, from which the SM's clock rate follows.
struct Spin {
  std::int64_t cycles;
  std::int64_t ns;
  std::int64_t lost_ns;  ///< The part of `ns` in which it was preempted.
  /// It was resumed on another SM, whose cycle counter has another origin.
  bool moved;
};

/// Spins for 10 ms. If a desktop or hypervisor preempts that, it spins again, each time for less
/// time, until a spin fits between two preemptions. If none does, one that stayed on its SM will
/// do. Throws Unsupported if none stayed.
Spin undisturbed_spin(const std::function<Spin(std::int64_t duration_ns)>& spin_for);

/// `measure` holds a stream for the given time, and meanwhile queues its samples. It returns
/// nothing if the GPU began a sample that the host had not finished queueing. It is then called
/// again with a longer hold. Throws Unsupported if even the longest is too short.
Samples with_long_enough_hold(
    const std::function<std::optional<Samples>(std::int64_t hold_ns)>& measure);

/// While one of these exists, `time_on_gpu` keeps samples that were queued late. It is for work
/// that waits for the stream itself, so that no hold is ever long enough.
class LateQueueingAllowed {
 public:
  LateQueueingAllowed();
  LateQueueingAllowed(const LateQueueingAllowed&) = delete;
  LateQueueingAllowed& operator=(const LateQueueingAllowed&) = delete;
  ~LateQueueingAllowed();
};

bool is_late_queueing_allowed();

}  // namespace warpgauge
