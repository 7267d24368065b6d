// What the specs of suites with CPU variants share. Such a series logs its `threads` as seen.
#pragma once

#include "kit/spec/spec.hpp"

namespace warpgauge {

/// The `earlier_count` of a CPU variant with this many samples.
std::size_t earlier_cpu_count(std::size_t count, const std::optional<Device>& device);

/// A ceiling for one thread, or for one on each of the host's CPUs. A fingerprint says too little
/// of a CPU to give its peak, so `per_thread` is that of the fastest core made, and twice as much
/// is impossible.
Bound cpu_ceiling(double per_thread, bool threaded, std::string basis);

/// No series can have run on more threads than the host has CPUs.
Findings cross_check_threads(const Evidence& evidence, const Machine& machine);

}  // namespace warpgauge
