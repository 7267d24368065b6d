#pragma once

#include <cuda_runtime.h>

#include <functional>

#include "kit/program/gpu_clocks.cuh"
#include "schema/log.hpp"

namespace warpgauge {

/// Calls `enqueue` once to warm up, then `count` more times, and returns the nanoseconds between
/// the events around each. `prepare` is queued before each call and is not timed. The stream is
/// held while the first samples are queued, so the host's time to queue them stays out.
/// If the host falls behind the GPU, all is measured again behind a longer hold: neither function
/// may count on the number of its calls.
Samples time_on_gpu(
    cudaStream_t stream, std::size_t count, const std::function<void()>& enqueue,
    const std::function<void()>& prepare = [] {});

/// Keeps the stream busy for a fixed time. It waits for no signal, so it cannot deadlock.
void hold_stream(cudaStream_t stream, std::int64_t duration_ns);

}  // namespace warpgauge
