#include <cmath>

#include "kit/program/handles.cuh"
#include "kit/program/retries.hpp"
#include "kit/program/timing.cuh"

namespace warpgauge {
namespace {

__global__ void hold(std::int64_t duration_ns) {
  spin_for(duration_ns);
}

bool has_happened(const Event& event) {
  require_success(cudaGetLastError(), "a kernel launch");
  const cudaError_t status = cudaEventQuery(event);
  if (status == cudaErrorNotReady) {
    cudaGetLastError();  // It is an answer here, and no failure of the next launch.
    return false;
  }
  require_success(status, "cudaEventQuery");
  return true;
}

Samples elapsed_between(const std::vector<Event>& starts, const std::vector<Event>& stops) {
  Samples samples(starts.size());
  for (std::size_t sample = 0; sample < samples.size(); ++sample) {
    float elapsed_ms = 0;
    require_success(cudaEventElapsedTime(&elapsed_ms, starts[sample], stops[sample]),
                    "cudaEventElapsedTime");
    samples[sample] = std::llround(elapsed_ms * 1e6);
  }
  return samples;
}

}  // namespace

void hold_stream(cudaStream_t stream, std::int64_t duration_ns) {
  hold<<<1, 1, 0, stream>>>(duration_ns);
}

Samples time_on_gpu(cudaStream_t stream, std::size_t count, const std::function<void()>& enqueue,
                    const std::function<void()>& prepare) {
  // The first launch loads the kernel's module, which may wait for the whole GPU.
  prepare();
  enqueue();
  finish_gpu_work();

  const std::vector<Event> starts(count), stops(count);
  return with_long_enough_hold([&](std::int64_t hold_ns) -> std::optional<Samples> {
    hold_stream(stream, hold_ns);
    bool queued_late = false;
    for (std::size_t sample = 0; sample < count; ++sample) {
      prepare();
      starts[sample].record(stream);
      enqueue();
      stops[sample].record(stream);
      queued_late = queued_late || has_happened(starts[sample]);
    }
    finish_gpu_work();
    if (queued_late && !is_late_queueing_allowed()) return std::nullopt;
    return elapsed_between(starts, stops);
  });
}

}  // namespace warpgauge
