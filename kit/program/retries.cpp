#include "kit/program/retries.hpp"

#include <algorithm>

#include "kit/program/failures.hpp"

namespace warpgauge {
namespace {

int late_queueing_allowances = 0;

}  // namespace

Spin undisturbed_spin(const std::function<Spin(std::int64_t)>& spin_for) {
  constexpr int kAttempts = 20;
  // Shorter than a time slice, and still 500 ticks of the coarsest nanosecond clock.
  constexpr std::int64_t kShortestNs = 500'000;
  std::int64_t duration_ns = 10'000'000;
  std::optional<Spin> stayed;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const Spin spin = spin_for(duration_ns);
    if (!spin.moved && spin.cycles > 0 && spin.ns >= duration_ns / 2) {
      if (spin.lost_ns == 0) return spin;
      stayed = spin;
    }
    duration_ns = std::max(duration_ns / 2, kShortestNs);
  }
  if (stayed) return *stayed;
  throw Unsupported{"other work keeps preempting the timed kernel; stop it and run again"};
}

Samples with_long_enough_hold(const std::function<std::optional<Samples>(std::int64_t)>& measure) {
  // The first is time for a usual host to queue hundreds of calls. The last is still far below
  // what a display's watchdog allows.
  for (const std::int64_t hold_ms : {2, 8, 32, 128, 256}) {
    if (std::optional<Samples> samples = measure(hold_ms * 1'000'000)) return std::move(*samples);
  }
  throw Unsupported{
      "the host cannot queue work ahead of the GPU, so its own time would enter the figures; stop "
      "what keeps its CPUs busy, detach any profiler, unset CUDA_LAUNCH_BLOCKING, and run again"};
}

LateQueueingAllowed::LateQueueingAllowed() {
  ++late_queueing_allowances;
}

LateQueueingAllowed::~LateQueueingAllowed() {
  --late_queueing_allowances;
}

bool is_late_queueing_allowed() {
  return late_queueing_allowances > 0;
}

}  // namespace warpgauge
