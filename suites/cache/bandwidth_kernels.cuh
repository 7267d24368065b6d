// Warps that read the same few tiles over and over, and add up all that they read.
#pragma once

#include <cstdint>

#include "kit/program/gpu_clocks.cuh"
#include "suites/cache/layout.hpp"

namespace warpgauge::cache_suite {

inline constexpr int kTileVectors = kTileBytes / sizeof(uint4);

enum class Level { shared, l1, l2 };

template <Level kLevel>
__device__ uint4 load_from(const uint4* address) {
  if constexpr (kLevel == Level::shared) {
    return *address;
  } else if constexpr (kLevel == Level::l2) {
    return __ldcg(address);  // Cached in L2 alone.
  } else {
    return __ldg(address);  // Before Volta, only loads of read-only data are cached in L1.
  }
}

/// The sum of this thread's words of a tile. `first` is the first of them.
template <Level kLevel>
__device__ std::uint32_t sum_of_tile(const uint4* first) {
  std::uint32_t sum = 0;
#pragma unroll
  for (int load = 0; load < kTileLoads; ++load) {
    const uint4 v = load_from<kLevel>(first + load * kWarpThreads);
    sum += v.x + v.y + v.z + v.w;
  }
  return sum;
}

/// Each warp of each block reads all `kSmTiles` tiles, `passes` times. `zero` is added to the
/// address after each pass: the compiler cannot know its value, and so must load afresh.
template <Level kLevel>
__global__ void __launch_bounds__(kMostWarps* kWarpThreads, 1)
    read_in_sm(const uint4* tiles, int passes, int zero, std::uint32_t* sums, Lap* laps) {
  const uint4* first = tiles + threadIdx.x % kWarpThreads;
  if constexpr (kLevel == Level::shared) {
    __shared__ uint4 copy[kSmTiles * kTileVectors];
    static_assert(kSmTiles * kTileVectors == kMostWarps * kWarpThreads);
    copy[threadIdx.x] = tiles[threadIdx.x];
    first = copy + threadIdx.x % kWarpThreads;
  }
  __syncthreads();
  const Stopwatch stopwatch;
  std::uint32_t sum = 0;
#pragma unroll 1
  for (int pass = 0; pass < passes; ++pass, first += zero) {
#pragma unroll
    for (int tile = 0; tile < kSmTiles; ++tile)
      sum += sum_of_tile<kLevel>(first + tile * kTileVectors);
  }
  sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.x == 0) laps[blockIdx.x] = stopwatch.lap();
}

/// What one thread of `read_l2` did.
struct L2Share {
  std::uint32_t turns;
  std::uint32_t sum;
};

struct L2Work {
  std::uint32_t tiles_per_warp;
  std::uint32_t passes_per_turn;
  std::uint32_t turns;  ///< Of all warps together.
};

/// Each warp has tiles of its own, so no two SMs ever ask for the same line: the hardware could
/// give both one answer, which would overstate L2's bandwidth. Some SMs have a wider way to L2
/// than others, so the warps take turns of work from the counter `taken` until none are left.
__global__ void __launch_bounds__(kMostWarps* kWarpThreads, 1)
    read_l2(const uint4* tiles, L2Work work, std::uint32_t* taken, L2Share* shares) {
  const std::uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  const std::uint32_t lane = thread % kWarpThreads;
  const uint4* const first =
      tiles + std::size_t{thread / kWarpThreads} * work.tiles_per_warp * kTileVectors + lane;
  L2Share share{};
  while (__any_sync(~0U, lane == 0 && atomicAdd(taken, 1) < work.turns)) {
    ++share.turns;
#pragma unroll 1
    for (std::uint32_t pass = 0; pass < work.passes_per_turn; ++pass) {
#pragma unroll 1
      for (std::uint32_t tile = 0; tile < work.tiles_per_warp; ++tile)
        share.sum += sum_of_tile<Level::l2>(first + tile * kTileVectors);
    }
  }
  shares[thread] = share;
}

}  // namespace warpgauge::cache_suite
