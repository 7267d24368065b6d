// Chains of loads in which each load gives the address of the next, so that none can overlap.
#pragma once

#include <cstdint>

#include "kit/program/gpu_clocks.cuh"
#include "suites/cache/chain.hpp"

namespace warpgauge::cache_suite {

inline constexpr int kChaseThreads = 1024;

/// A line of the cache. Its first word holds the address of the next line of the chain.
struct alignas(kLineBytes) Line {
  const Line* next;
};

/// One launch of a chase. It must start as zeros.
struct ChaseReport {
  Lap lap;
  std::uint64_t end;  ///< The number of the line or word at which the chase ended.
  std::uint32_t sm;
  std::uint32_t blocks_on_other_sms;
  std::uint32_t claims;
  std::uint32_t warm_up_bits;  ///< Of no interest, but the compiler drops loads that have no use.
};

/// Whether this block is the one of its grid that does the work: the first on SM `wanted_sm`. If
/// that SM gets no block, as when the numbers of the SMs have gaps, it is the last to start.
__device__ inline bool is_chosen_block(std::uint32_t wanted_sm, ChaseReport* report) {
  bool chosen = false;
  if (threadIdx.x == 0) {
    chosen = sm_id() == wanted_sm ? atomicAdd(&report->claims, 1) == 0
                                  : atomicAdd(&report->blocks_on_other_sms, 1) == gridDim.x - 1;
  }
  return __syncthreads_or(chosen);
}

/// Loads through L1. Before Volta, only loads of read-only data are cached there.
__device__ inline std::uint64_t load_cached(const void* address) {
  std::uint64_t word;
#if __CUDA_ARCH__ < 700
  asm volatile("ld.global.nc.u64 %0, [%1];" : "=l"(word) : "l"(address));
#else
  asm volatile("ld.global.ca.u64 %0, [%1];" : "=l"(word) : "l"(address) : "memory");
#endif
  return word;
}

__global__ void link_lines(Line* lines, Chain chain) {
  const std::uint32_t step = blockIdx.x * blockDim.x + threadIdx.x;
  if (step < chain.links) lines[chain.link_at(step)].next = lines + chain.link_at(step + 1);
}

/// Takes `kChaseSteps` steps twice, and times the second round. Both rounds run the same code, so
/// the first also fetches the instructions.
template <class Position, class Step>
__device__ Position time_chase(Position position, Step step, ChaseReport* report) {
#pragma unroll 1
  for (int round = 0; round < 2; ++round) {
    const Stopwatch stopwatch;
#pragma unroll 16
    for (int taken = 0; taken < kChaseSteps; ++taken) position = step(position);
    report->lap = stopwatch.lap();
  }
  report->sm = sm_id();
  return position;
}

/// One thread would need seconds to walk round a chain that is larger than L2. So the whole block
/// first reads every line, twice and in the chain's order, which leaves the caches as such walks
/// would. Then one thread walks on from the start.
__global__ void __launch_bounds__(kChaseThreads)
    chase_global(const Line* lines, Chain chain, std::uint32_t wanted_sm, ChaseReport* report) {
  if (!is_chosen_block(wanted_sm, report)) return;
  constexpr int kSectorBytes = 32;  // A cache fetches each sector of a line by itself.
  constexpr int kSectors = kLineBytes / kSectorBytes;
  std::uint64_t bits = 0;
#pragma unroll 1
  for (std::uint32_t first = 0; first < 2 * chain.links; first += kChaseThreads / kSectors) {
    const std::uint32_t step = first + threadIdx.x / kSectors;
    if (step < 2 * chain.links) {
      const auto* line = reinterpret_cast<const char*>(lines + chain.link_at(step));
      bits ^= load_cached(line + threadIdx.x % kSectors * kSectorBytes);
    }
    // Keeps the warps in step, and so the lines in order.
    if (first % (4 * kChaseThreads) == 0) __syncthreads();
  }
  bits = __syncthreads_or(bits != 0);
  if (threadIdx.x != 0) return;
  report->warm_up_bits = bits;
  const auto step = [](const Line* line) {
    return reinterpret_cast<const Line*>(load_cached(line));
  };
  report->end = time_chase(lines + chain.link_at(0), step, report) - lines;
}

/// Each word holds the index of the next, as in `index = array[index]`.
__global__ void __launch_bounds__(kChaseThreads)
    chase_shared(Chain chain, std::uint32_t wanted_sm, ChaseReport* report) {
  __shared__ std::uint32_t words[kSharedChainWords];
  static_assert(kSharedChainWords == kChaseThreads);
  if (!is_chosen_block(wanted_sm, report)) return;
  words[chain.link_at(threadIdx.x)] = chain.link_at(threadIdx.x + 1);
  __syncthreads();
  if (threadIdx.x != 0) return;
  const auto step = [](std::uint32_t index) {
    return static_cast<volatile std::uint32_t*>(words)[index];
  };
  report->end = time_chase(chain.link_at(threadIdx.x), step, report);
}

}  // namespace warpgauge::cache_suite
