#include <cmath>

#include "kit/program/stopwatch.cuh"
#include "support/statistics.hpp"

namespace warpgauge {

Lap undisturbed(const std::function<Lap()>& launch) {
  constexpr int kAttempts = 20;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const Lap lap = launch();
    if (!lap.moved && lap.cycles > 0 && lap.ns >= 0) return lap;
  }
  throw Unsupported{"other work keeps preempting the timed kernel; stop it and run again"};
}

void log_laps(Session& session, const Planned& planned, const std::function<Lap()>& launch) {
  launch();
  Samples cycles, ns;
  while (cycles.size() < planned.count) {
    const Lap lap = undisturbed(launch);
    cycles.push_back(lap.cycles);
    ns.push_back(lap.ns);
  }
  session.log(planned, std::move(cycles), {{"median_ns", std::llround(Statistics{ns}.median())}});
}

}  // namespace warpgauge
