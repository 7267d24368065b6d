#pragma once

#include <cmath>
#include <cstdint>

#include "kit/program/random.hpp"
#include "kit/program/stopwatch.cuh"
#include "suites/warps/layout.hpp"

namespace warpgauge::warps_suite {

inline constexpr int kMostThreads = 1024;

/// The warp's slot in its SM, which is not threadIdx.x / 32.
__device__ inline std::uint32_t warp_id() {
  std::uint32_t id;
  asm volatile("mov.u32 %0, %%warpid;" : "=r"(id));
  return id;
}

struct Placement {
  std::uint32_t sm;
  std::uint32_t slot;
  /// How many warps of the launch got to the counter before this one.
  std::uint32_t start_order;
};

__global__ void placement_kernel(std::uint32_t* started, Placement* placements) {
  if (threadIdx.x % kLanes != 0) return;
  const std::uint32_t start_order = atomicAdd(started, 1);
  placements[(blockIdx.x * blockDim.x + threadIdx.x) / kLanes] = {sm_id(), warp_id(), start_order};
}

/// One lane's arithmetic. The factor is so near 1 that leaving out any step changes the result.
class Chains {
 public:
  WARPGAUGE_ANYWHERE explicit Chains(std::uint32_t lane) : addend_(random_unit(kSeed, lane)) {
    for (int chain = 0; chain < kChains; ++chain) {
      values_[chain] = random_unit(kSeed + 1 + chain, lane);
    }
  }

  WARPGAUGE_ANYWHERE void step() {
    for (float& value : values_) value = fmaf(value, 0.99999F, addend_);
  }

  [[nodiscard]] WARPGAUGE_ANYWHERE float sum() const {
    float total = 0;
    for (const float value : values_) total += value;
    return total;
  }

 private:
  float addend_;
  float values_[kChains];
};

struct EveryWarp {
  __device__ bool works() const { return true; }
};

/// Four warps in all, in equal numbers from the first `count` sub-partitions.
struct FourWarpsOn {
  std::uint32_t count;

  __device__ bool works() const {
    __shared__ std::uint32_t applicants[kSubPartitions];
    if (threadIdx.x < kSubPartitions) applicants[threadIdx.x] = 0;
    __syncthreads();
    bool chosen = false;
    if (threadIdx.x % kLanes == 0) {
      const std::uint32_t own = warp_id() % kSubPartitions;
      chosen = own < count && atomicAdd(&applicants[own], 1) < kSubPartitions / count;
    }
    return __any_sync(~0U, chosen);
  }
};

struct Report {
  Lap lap;
  /// Zero for a thread that did not work.
  float sums[kMostThreads];
};

/// One block. The warps that do not work wait at the barrier, where they take no issue slots.
template <class Choice>
__global__ void __launch_bounds__(kMostThreads) arithmetic_kernel(Choice choice, Report* report) {
  const bool works = choice.works();
  Chains chains{threadIdx.x % kLanes};
  __syncthreads();
  const Stopwatch stopwatch;
  __syncthreads();
  if (works) {
#pragma unroll 64
    for (int step = 0; step < kChainLength; ++step) chains.step();
  }
  __syncthreads();
  if (threadIdx.x == 0) report->lap = stopwatch.lap();
  report->sums[threadIdx.x] = works ? chains.sum() : 0;
}

}  // namespace warpgauge::warps_suite
