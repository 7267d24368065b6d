// The kernels that evaluate each pair twice, once for either body. They differ in how a source
// reaches the threads.
#pragma once

#include "suites/nbody/problem.cuh"

namespace warpgauge::nbody_suite {

template <int kThreads, Broadcast kFrom>
__global__ void __launch_bounds__(kThreads) by_broadcast(Problem problem, Range sources) {
  const std::size_t index = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  const Body target = problem.body(index);
  Vector sum;
  for (std::size_t first = sources.begin; first < sources.end; first += kLanes) {
#pragma unroll
    for (int source = 0; source < kLanes; ++source)
      pull(source_at<kFrom>(problem, first, source), target, sum);
  }
  problem.accelerate(index, sum);
}

/// Each lane loads one source, and hands it to the others in turn.
template <int kThreads>
__global__ void __launch_bounds__(kThreads) by_shuffle(Problem problem, Range sources) {
  const std::size_t index = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  const Body target = problem.body(index);
  Vector sum;
  for (std::size_t first = sources.begin; first < sources.end; first += kLanes) {
    const Body mine = problem.body(first + threadIdx.x % kLanes);
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      const auto of_lane = [lane](float field) { return __shfl_sync(kAllLanes, field, lane); };
      pull({of_lane(mine.x), of_lane(mine.y), of_lane(mine.z), of_lane(mine.mass)}, target, sum);
    }
  }
  problem.accelerate(index, sum);
}

/// The block stages sources in shared memory. With several targets a thread, one load from there
/// serves them all; the sources are then sliced over blocks, or there would be too few blocks to
/// fill the GPU.
template <int kThreads, int kTargets, int kUnroll>
__global__ void __launch_bounds__(kThreads)
    by_shared(Problem problem, Range sources, std::size_t slice_bodies) {
  __shared__ Body staged[kThreads];
  Residents<kTargets, kThreads> targets{
      problem, std::size_t{blockIdx.x} * (kThreads * kTargets) + threadIdx.x};
  const Range slice = sources.slice(slice_bodies);
  for (std::size_t first = slice.begin; first < slice.end; first += kThreads) {
    __syncthreads();
    staged[threadIdx.x] = problem.body(first + threadIdx.x);
    __syncthreads();
#pragma unroll kUnroll
    for (int source = 0; source < kThreads; ++source) {
#pragma unroll
      for (int target = 0; target < kTargets; ++target)
        pull(staged[source], targets.bodies[target], targets.sums[target]);
    }
  }
  targets.add_sums_to(problem);
}

}  // namespace warpgauge::nbody_suite
