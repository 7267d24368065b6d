// The histogram kernels. All walk the input in the same way; they differ in where the counters are.
#pragma once

#include <cstdint>

#include "suites/histogram/pixels.hpp"

namespace warpgauge::histogram_suite {

inline constexpr int kLanes = 32;

/// Device memory. The count is a multiple of every kernel's tile.
struct Pixels {
  const std::uint8_t* data;
  std::size_t count;
};

template <class Count>
__device__ void unpack(std::uint8_t pixel, Count count) {
  count(pixel);
}

template <class Count>
__device__ void unpack(std::uint32_t word, Count count) {
#pragma unroll
  for (int byte = 0; byte < 4; ++byte) count(__byte_perm(word, 0, 0x4440 + byte));
}

template <class Count>
__device__ void unpack(uint4 words, Count count) {
  unpack(words.x, count);
  unpack(words.y, count);
  unpack(words.z, count);
  unpack(words.w, count);
}

/// Whether a tile is loaded when its turn comes, or while the one before it is counted. Loading
/// ahead keeps the bus busy without a pause, for twice the registers.
enum class Loading { in_turn, ahead };

/// How a grid walks the input: its blocks take tiles in turn, and a thread issues all its loads of
/// a tile before it counts the first pixel. No grid has more blocks than there are tiles.
template <class Operand, int kBlockThreads, int kLoads, Loading kLoading = Loading::in_turn>
struct Walk {
  static constexpr int kThreads = kBlockThreads;
  static constexpr int kThreadPixels = kLoads * sizeof(Operand);
  static constexpr std::size_t kTilePixels = kThreads * kThreadPixels;

  /// A thread's part of a tile.
  struct Share {
    Operand operands[kLoads];
  };

  __device__ static Share load(const std::uint8_t* tile) {
    const Operand* mine = reinterpret_cast<const Operand*>(tile) + threadIdx.x;
    Share share;
#pragma unroll
    for (int index = 0; index < kLoads; ++index) share.operands[index] = mine[index * kThreads];
    return share;
  }

  template <class Count, class AfterTile>
  __device__ static void over(Pixels pixels, Count count, AfterTile after_tile) {
    constexpr bool kAhead = kLoading == Loading::ahead;
    const std::size_t stride = gridDim.x * kTilePixels;
    std::size_t first = blockIdx.x * kTilePixels;
    Share next = kAhead ? load(pixels.data + first) : Share{};
    for (; first < pixels.count; first += stride) {
      const Share share = kAhead ? next : load(pixels.data + first);
      if (kAhead && first + stride < pixels.count) next = load(pixels.data + first + stride);
#pragma unroll
      for (int index = 0; index < kLoads; ++index) unpack(share.operands[index], count);
      after_tile();
    }
  }

  template <class Count>
  __device__ static void over(Pixels pixels, Count count) {
    over(pixels, count, [] {});
  }
};

/// Zeroes an array in shared memory, for the whole block.
template <int kThreads, class Array>
__device__ void clear(Array& counters) {
  auto* words = reinterpret_cast<std::uint32_t*>(&counters);
  for (unsigned word = threadIdx.x; word < sizeof counters / 4; word += kThreads) words[word] = 0;
  __syncthreads();
}

__device__ inline void add_to_bin(std::uint32_t* bins, unsigned bin, std::uint32_t count) {
  if (count != 0) atomicAdd(&bins[bin], count);
}

template <class Tiles>
__global__ void __launch_bounds__(Tiles::kThreads) per_grid(Pixels pixels, std::uint32_t* bins) {
  Tiles::over(pixels, [bins](unsigned pixel) { atomicAdd(&bins[pixel], 1); });
}

/// Whether a block rotates its bin numbers by its own index, so that blocks which finish together
/// start their output at different bins.
enum class Rotation { none, by_block };

/// Whether blocks add to one histogram, or each write their own for `sum_partials`.
enum class Output { atomic, partial };

template <class Tiles, Rotation kRotation, Output kOutput>
__global__ void __launch_bounds__(Tiles::kThreads) per_block(Pixels pixels, std::uint32_t* output) {
  __shared__ std::uint32_t counters[kBins];
  clear<Tiles::kThreads>(counters);
  const unsigned offset = kRotation == Rotation::by_block ? blockIdx.x : 0;
  Tiles::over(pixels, [&](unsigned pixel) {
    atomicAdd(&counters[kRotation == Rotation::none ? pixel : (pixel + offset) % kBins], 1);
  });
  __syncthreads();
  for (unsigned slot = threadIdx.x; slot < kBins; slot += Tiles::kThreads) {
    const unsigned bin = (slot - offset) % kBins;
    if constexpr (kOutput == Output::atomic) {
      add_to_bin(output, bin, counters[slot]);
    } else {
      output[blockIdx.x * kBins + bin] = counters[slot];
    }
  }
}

/// A block sums kLanes neighbouring bins, and its kWarps warps share out the partial histograms.
template <int kWarps>
__global__ void sum_partials(const std::uint32_t* partials, unsigned count, std::uint32_t* bins) {
  __shared__ std::uint32_t sums[kLanes];
  clear<kWarps * kLanes>(sums);
  const unsigned lane = threadIdx.x % kLanes;
  const unsigned bin = blockIdx.x * kLanes + lane;
  std::uint32_t sum = 0;
  for (unsigned partial = threadIdx.x / kLanes; partial < count; partial += kWarps)
    sum += partials[partial * kBins + bin];
  atomicAdd(&sums[lane], sum);
  __syncthreads();
  if (threadIdx.x < kLanes) bins[bin] = sums[lane];
}

/// An 8-bit counter for each bin and thread. Four bins share a word, and a thread's words all lie
/// in one bank.
template <int kThreads>
struct ByteCounters {
  static constexpr int kRows = kBins / 4;
  static constexpr int kQuads = kThreads / 4;

  __device__ std::uint8_t& mine(unsigned bin) {
    auto* bytes = reinterpret_cast<std::uint8_t*>(quads);
    return bytes[(bin & ~3U) * kThreads + (bin % 4 | threadIdx.x * 4)];
  }

  /// Moves every thread's counts into `totals`. The whole block must call it.
  __device__ void merge_into(std::uint32_t* totals) {
    static_assert(kThreads * UINT8_MAX <= UINT16_MAX, "two sums share a word");
    __syncthreads();
    for (unsigned row = threadIdx.x; row < kRows; row += kThreads) {
      std::uint32_t even = 0, odd = 0;
#pragma unroll
      for (unsigned turn = 0; turn < kQuads; ++turn) {
        // Neighbouring threads start at different columns, and so in different banks.
        uint4& stored = quads[row][(threadIdx.x ^ turn) % kQuads];
        const std::uint32_t words[] = {stored.x, stored.y, stored.z, stored.w};
        stored = {};
        for (const std::uint32_t word : words) {
          even += __byte_perm(word, 0, 0x4240);
          odd += __byte_perm(word, 0, 0x4341);
        }
      }
      totals[4 * row] += even & 0xffffU;
      totals[4 * row + 1] += odd & 0xffffU;
      totals[4 * row + 2] += even >> 16U;
      totals[4 * row + 3] += odd >> 16U;
    }
    __syncthreads();
  }

  uint4 quads[kRows][kQuads];
};

/// Whether each increment is checked for overflow, or the counters are merged before one can occur.
enum class Overflow { checked, merged_in_time };

template <class Tiles, Overflow kOverflow>
__global__ void __launch_bounds__(Tiles::kThreads) per_thread(Pixels pixels, std::uint32_t* bins) {
  __shared__ ByteCounters<Tiles::kThreads> counters;
  __shared__ std::uint32_t totals[kBins];
  clear<Tiles::kThreads>(counters);
  clear<Tiles::kThreads>(totals);
  if constexpr (kOverflow == Overflow::checked) {
    Tiles::over(pixels, [&](unsigned pixel) {
      if (counters.mine(pixel)++ == UINT8_MAX) atomicAdd(&totals[pixel], UINT8_MAX + 1);
    });
  } else {
    constexpr int kSafeTiles = UINT8_MAX / Tiles::kThreadPixels;
    int tiles = 0;
    const auto merge_in_time = [&] {
      if (++tiles < kSafeTiles) return;
      counters.merge_into(totals);
      tiles = 0;
    };
    const auto count = [&](unsigned pixel) { ++counters.mine(pixel); };
    Tiles::over(pixels, count, merge_in_time);
  }
  counters.merge_into(totals);
  for (unsigned bin = threadIdx.x; bin < kBins; bin += Tiles::kThreads)
    add_to_bin(bins, bin, totals[bin]);
}

/// Column `lane` lies wholly in bank `lane`, so a warp's 32 atomics never conflict, whatever the
/// pixels. The warps of a block share the columns, which keeps the counters at 32 KiB.
template <class Tiles>
__global__ void __launch_bounds__(Tiles::kThreads)
    lane_private(Pixels pixels, std::uint32_t* bins) {
  __shared__ std::uint32_t counters[kBins][kLanes];
  clear<Tiles::kThreads>(counters);
  const unsigned lane = threadIdx.x % kLanes;
  Tiles::over(pixels, [&](unsigned pixel) { atomicAdd(&counters[pixel][lane], 1); });
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < kBins; bin += Tiles::kThreads) {
    std::uint32_t sum = 0;
#pragma unroll
    for (unsigned turn = 0; turn < kLanes; ++turn) sum += counters[bin][lane ^ turn];
    add_to_bin(bins, bin, sum);
  }
}

}  // namespace warpgauge::histogram_suite
