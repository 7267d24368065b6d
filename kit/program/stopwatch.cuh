// Collecting the laps that a kernel times in SM cycles with `Stopwatch`.
#pragma once

#include <cstdint>
#include <functional>

#include "kit/program/session.hpp"
#include "kit/program/timing.cuh"

namespace warpgauge {

/// Calls `launch` until it returns a lap that stayed on one SM.
Lap undisturbed(const std::function<Lap()>& launch);

/// Warms up, then logs the cycles of `planned.count` launches, with their median time as
/// `median_ns` for cross_check_cycles. `launch` checks its own output.
void log_laps(Session& session, const Planned& planned, const std::function<Lap()>& launch);

}  // namespace warpgauge
