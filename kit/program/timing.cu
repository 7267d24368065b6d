#include <cmath>

#include "kit/program/handles.cuh"
#include "kit/program/timing.cuh"

namespace warpgauge {
namespace {

// Time for the host to queue hundreds of calls, after which it stays ahead of the GPU.
constexpr std::int64_t kHeadStartNs = 2'000'000;

__global__ void hold(std::int64_t duration_ns) {
  spin_for(duration_ns);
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
  hold_stream(stream, kHeadStartNs);
  for (std::size_t sample = 0; sample < count; ++sample) {
    prepare();
    starts[sample].record(stream);
    enqueue();
    stops[sample].record(stream);
  }
  finish_gpu_work();

  Samples samples(count);
  for (std::size_t sample = 0; sample < count; ++sample) {
    float elapsed_ms = 0;
    require_success(cudaEventElapsedTime(&elapsed_ms, starts[sample], stops[sample]),
                    "cudaEventElapsedTime");
    samples[sample] = std::llround(elapsed_ms * 1e6);
  }
  return samples;
}

}  // namespace warpgauge
