#pragma once

#include <chrono>

#include "schema/log.hpp"

namespace warpgauge {

/// The nanoseconds that one call of `work` takes.
template <class Clock = std::chrono::steady_clock, class Work>
std::int64_t elapsed_ns(Work&& work) {
  const auto start = Clock::now();
  work();
  return std::chrono::nanoseconds{Clock::now() - start}.count();
}

/// Calls `work` once to warm up, then times `count` more calls.
template <class Clock = std::chrono::steady_clock, class Work>
Samples time_on_host(std::size_t count, Work&& work) {
  work();
  Samples samples(count);
  for (std::int64_t& sample : samples) sample = elapsed_ns<Clock>(work);
  return samples;
}

}  // namespace warpgauge
