#include <algorithm>
#include <map>

#include "suites/histogram/variants.cuh"

namespace warpgauge::histogram_suite {
namespace {

using Kernel = void (*)(Pixels, std::uint32_t*);

/// As many blocks as the GPU holds at once: each more would clear and merge counters of its own.
template <class Tiles>
unsigned resident_blocks(Kernel kernel, Pixels pixels) {
  int per_sm = 0;
  require_success(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel, Tiles::kThreads, 0),
      "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  return std::min<std::size_t>(per_sm * device_attribute(cudaDevAttrMultiProcessorCount),
                               pixels.count / Tiles::kTilePixels);
}

template <class Tiles>
Samples time_one_pass(const Job& job, Kernel kernel) {
  const unsigned blocks = resident_blocks<Tiles>(kernel, job.pixels);
  return job.time([&] {
    require_success(cudaMemsetAsync(job.bins, 0, sizeof(Bins), job.stream), "cudaMemsetAsync");
    kernel<<<blocks, Tiles::kThreads, 0, job.stream>>>(job.pixels, job.bins);
  });
}

template <class Tiles>
Samples time_per_grid(const Job& job) {
  return time_one_pass<Tiles>(job, per_grid<Tiles>);
}

template <class Tiles, Rotation kRotation>
Samples time_per_block(const Job& job) {
  return time_one_pass<Tiles>(job, per_block<Tiles, kRotation, Output::atomic>);
}

template <class Tiles, Rotation kRotation>
Samples time_per_block_reduce(const Job& job) {
  constexpr int kWarps = 32;
  const Kernel kernel = per_block<Tiles, kRotation, Output::partial>;
  const unsigned blocks = resident_blocks<Tiles>(kernel, job.pixels);
  const DeviceBuffer<std::uint32_t> partials{std::size_t{blocks} * kBins};
  return job.time([&] {
    kernel<<<blocks, Tiles::kThreads, 0, job.stream>>>(job.pixels, partials.get());
    sum_partials<kWarps>
        <<<kBins / kLanes, kWarps * kLanes, 0, job.stream>>>(partials.get(), blocks, job.bins);
  });
}

template <class Tiles, Overflow kOverflow>
Samples time_per_thread(const Job& job) {
  return time_one_pass<Tiles>(job, per_thread<Tiles, kOverflow>);
}

template <class Tiles>
Samples time_lane_private(const Job& job) {
  return time_one_pass<Tiles>(job, lane_private<Tiles>);
}

// For each kind of kernel, the fastest shape of those tried on Hopper.
using BlockBytes = Walk<std::uint8_t, 512, 16>;
using BlockWords = Walk<std::uint32_t, 256, 16>;
using ThreadBytes = Walk<std::uint8_t, 64, 32>;
template <int kThreads>
using ThreadWords = Walk<std::uint32_t, kThreads, 8, Loading::ahead>;
using LaneVectors = Walk<uint4, 1024, 4, Loading::ahead>;

}  // namespace

Variant variant_named(const std::string& name) {
  static const std::map<std::string, Variant> variants{
      {"per_grid", time_per_grid<Walk<std::uint8_t, 256, 16>>},
      {"per_block", time_per_block<BlockBytes, Rotation::none>},
      {"per_block_offset", time_per_block<BlockBytes, Rotation::by_block>},
      {"per_block_4x", time_per_block<BlockWords, Rotation::none>},
      {"per_block_4x_offset", time_per_block<BlockWords, Rotation::by_block>},
      {"per_block_reduce", time_per_block_reduce<BlockBytes, Rotation::none>},
      {"per_block_reduce_offset", time_per_block_reduce<BlockBytes, Rotation::by_block>},
      {"per_thread_64", time_per_thread<ThreadBytes, Overflow::checked>},
      {"per_thread_4x64", time_per_thread<ThreadWords<64>, Overflow::checked>},
      {"per_thread_4x32", time_per_thread<ThreadWords<32>, Overflow::checked>},
      {"per_thread_4x64_periodic", time_per_thread<ThreadWords<64>, Overflow::merged_in_time>},
      {"per_thread_4x32_periodic", time_per_thread<ThreadWords<32>, Overflow::merged_in_time>},
      {"lane_private", time_lane_private<LaneVectors>},
      {"cub", time_cub},
      {"npp", kTimeNpp}};
  return variants.at(name);
}

}  // namespace warpgauge::histogram_suite
