// The kernels that evaluate each pair once, for both bodies. They differ in how the reactions,
// which many threads compute for one source, come together.
//
// The tiled ones meet the sources from their own tile onwards. Within that tile every pair comes
// up in both orders, so its reactions are dropped.
#pragma once

#include "suites/nbody/problem.cuh"

namespace warpgauge::nbody_suite {

/// Every reaction goes straight to global memory. A body meets the half of the others that follows
/// it round a circle, so all threads have equal work and a warp's atomics are coalesced.
template <int kThreads>
__global__ void __launch_bounds__(kThreads)
    reactions_by_atomics(Problem problem, Range distances, std::size_t slice_bodies) {
  const std::size_t index = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  const Body target = problem.body(index);
  const Range slice = distances.slice(slice_bodies);
  Vector sum;
#pragma unroll 4
  for (std::size_t distance = slice.begin; distance < slice.end; ++distance) {
    std::size_t source = index + distance;
    if (source >= problem.count) source -= problem.count;
    Vector reaction;
    pull_both(problem.body(source), target, reaction, sum);
    // A pair of bodies half the circle apart is evaluated by both of them.
    if (2 * distance != problem.count) problem.accelerate(source, reaction);
  }
  problem.accelerate(index, sum);
}

/// A block is one warp, and takes tiles of 32 by 32 pairs. It writes their reactions to shared
/// memory, where each lane then sums those of one source.
template <Broadcast kFrom>
__global__ void __launch_bounds__(kLanes)
    reactions_by_transpose(Problem problem, Range sources, std::size_t slice_bodies) {
  // The padding keeps rows aligned for 16-byte loads, and those of eight lanes in different banks.
  __shared__ alignas(16) float reactions[3][kLanes][kLanes + 4];
  const std::size_t tile = std::size_t{blockIdx.x} * kLanes;
  const unsigned lane = threadIdx.x;
  const Range slice = sources.slice(slice_bodies);
  if (slice.end <= tile) return;
  const Body target = problem.body(tile + lane);
  Vector sum;
  for (std::size_t first = max(slice.begin, tile); first < slice.end; first += kLanes) {
#pragma unroll
    for (int source = 0; source < kLanes; ++source) {
      Vector reaction;
      pull_both(source_at<kFrom>(problem, first, source), target, reaction, sum);
      reactions[0][source][lane] = reaction.x;
      reactions[1][source][lane] = reaction.y;
      reactions[2][source][lane] = reaction.z;
    }
    __syncwarp();
    Vector total;
#pragma unroll
    for (int from = 0; from < kLanes; ++from)
      total.add({reactions[0][lane][from], reactions[1][lane][from], reactions[2][lane][from]}, 1);
    __syncwarp();
    if (first != tile) problem.accelerate(first + lane, total);
  }
  problem.accelerate(tile + lane, sum);
}

/// A block is one warp, whose lanes each keep kTargets bodies in registers. Sources travel round
/// the warp, 32 at a time and each with its reaction, which is complete when it is back at its
/// first lane. A step costs one load and three shuffles, however many targets the lane has.
template <int kTargets, int kUnroll>
__global__ void __launch_bounds__(kLanes)
    reactions_by_rotation(Problem problem, Range sources, std::size_t slice_bodies) {
  // The sources are stored twice in a row, so that the index need not wrap round.
  __shared__ Body ring[2 * kLanes];
  constexpr int kTileBodies = kTargets * kLanes;
  const std::size_t tile = std::size_t{blockIdx.x} * kTileBodies;
  const unsigned lane = threadIdx.x;
  const Range slice = sources.slice(slice_bodies);
  if (slice.end <= tile) return;
  Residents<kTargets, kLanes> targets{problem, tile + lane};
  const auto from_next_lane = [lane](float sum) { return __shfl_sync(kAllLanes, sum, lane + 1); };
  for (std::size_t first = max(slice.begin, tile); first < slice.end; first += kLanes) {
    __syncwarp();
    ring[lane] = ring[kLanes + lane] = problem.body(first + lane);
    __syncwarp();
    Vector reaction;
#pragma unroll kUnroll
    for (int step = 0; step < kLanes; ++step) {
      const Body source = ring[lane + step];
#pragma unroll
      for (int target = 0; target < kTargets; ++target)
        pull_both(source, targets.bodies[target], reaction, targets.sums[target]);
      reaction = {from_next_lane(reaction.x), from_next_lane(reaction.y),
                  from_next_lane(reaction.z)};
    }
    if (first >= tile + kTileBodies) problem.accelerate(first + lane, reaction);
  }
  targets.add_sums_to(problem);
}

}  // namespace warpgauge::nbody_suite
