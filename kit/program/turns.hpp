#pragma once

#include <functional>

#include "kit/program/session.hpp"

namespace warpgauge {

inline constexpr std::size_t kRounds = 16;

/// Calls `run_round` with each number below kRounds, each time on another CPU.
void in_rounds(const std::function<void(std::size_t)>& run_round);

/// Measures and logs host-timed series a few samples at a time, in turn, each round on another CPU.
///
/// The cost of a driver call differs by a third between the CPUs of one machine and from second to
/// second, with what their neighbours do. Measured in one go, a series would show where and when
/// it happened to run. `measure` gets the series with the count of one turn, and is to warm up,
/// time and check it as if that were all.
void measure_in_turns(Session& session, const Workload& series,
                      const std::function<Samples(const Planned&)>& measure);

/// Whether work runs on the calling thread alone, or spreads over the CPUs by itself.
enum class Threads { one, many };

/// Likewise for computations on the CPU, which need only one warm-up: times `work(index)` for each
/// of the series, which have equal counts, and leaves the checking and logging to the caller.
std::vector<Samples> time_in_turns(const Workload& series, Threads threads,
                                   const std::function<void(std::size_t)>& work);

}  // namespace warpgauge
