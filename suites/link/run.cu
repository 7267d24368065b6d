#include <algorithm>
#include <chrono>

#include "kit/program/device.hpp"
#include "kit/program/random_words.cuh"
#include "kit/program/session.hpp"
#include "kit/program/timing.cuh"

namespace warpgauge {

// Random words go to the host and come back into another buffer, which checks both directions.
// The directions take turns, so that a short burst of a neighbour's traffic bends neither median.
void measure_gpu(Session& session) {
  constexpr std::chrono::milliseconds kTimeLimit{300};
  stay_near_gpu();
  const Planned& to_gpu = session.workload().front();
  const Planned& to_host = session.workload().back();
  const std::size_t words = to_gpu.work.at("moved_bytes") / 8;
  const Words source{words}, returned{words};
  const PinnedBuffer<std::uint64_t> host{words};
  const Stream stream;
  fill_random(source, kSeed);
  fill_random(returned, kSeed + 1);

  const auto add_samples = [&](Samples& samples, std::size_t count, void* to, const void* from) {
    const Samples taken = time_on_gpu(stream, count, [&] {
      require_success(cudaMemcpyAsync(to, from, host.bytes(), cudaMemcpyDefault, stream),
                      "cudaMemcpyAsync");
    });
    samples.insert(samples.end(), taken.begin(), taken.end());
  };
  Samples up, down;
  const auto deadline = std::chrono::steady_clock::now() + kTimeLimit;
  for (std::size_t turn = to_gpu.least_count.value(); up.size() < to_gpu.count; turn = 15) {
    const std::size_t count = std::min(turn, to_gpu.count - up.size());
    add_samples(down, count, host.get(), source.get());
    add_samples(up, count, returned.get(), host.get());
    if (std::chrono::steady_clock::now() > deadline) break;
  }
  require_none_wrong(to_gpu, count_not_random(returned.get(), words, kSeed));
  session.log(to_gpu, std::move(up));
  session.log(to_host, std::move(down));
}

}  // namespace warpgauge
