// The kernels of the memory test. A block covers one tile of a region, 16 bytes an access.
#pragma once

#include <cstdint>

#include "suites/memtest/patterns.hpp"
#include "suites/memtest/tally.hpp"

namespace warpgauge::memtest_suite {

inline constexpr unsigned kThreads = 256;
/// A thread has this many accesses in flight, which a bus of 4.8 TB/s needs.
inline constexpr unsigned kThreadAccesses = 4;
inline constexpr std::size_t kTileBytes = kThreads * kThreadAccesses * sizeof(ulonglong2);

/// Counted in accesses from the start of the region.
__device__ inline std::size_t index_of(unsigned turn) {
  return (std::size_t{blockIdx.x} * kThreadAccesses + turn) * kThreads + threadIdx.x;
}

template <Content kContent>
__global__ void __launch_bounds__(kThreads)
    write_kernel(ulonglong2* region, std::uint64_t region_offset_bytes, Pattern pattern) {
#pragma unroll
  for (unsigned turn = 0; turn < kThreadAccesses; ++turn) {
    const std::uint64_t offset_bytes = region_offset_bytes + index_of(turn) * sizeof *region;
    region[index_of(turn)] = {word_at<kContent>(pattern, offset_bytes),
                              word_at<kContent>(pattern, offset_bytes + 8)};
  }
}

/// One thread's share of a Tally.
struct ThreadTally {
  unsigned wrong_words = 0;
  unsigned long long first_offset_bytes = ~0ULL;
  unsigned long long last_offset_bytes = 0;

  __device__ void note(const Mismatch& word, Tally* tally) {
    const std::uint64_t flipped = word.expected ^ word.found;
    if (flipped == 0) return;
    wrong_words += (static_cast<std::uint32_t>(flipped) != 0) + (flipped >> 32U != 0);
    first_offset_bytes = min(first_offset_bytes, 0ULL + word.offset_bytes);
    last_offset_bytes = max(last_offset_bytes, 0ULL + word.offset_bytes);
    if (*static_cast<volatile unsigned*>(&tally->offered) >= Tally::kKept) return;
    const unsigned slot = atomicAdd(&tally->offered, 1);
    if (slot < Tally::kKept) tally->kept[slot] = word;
  }

  /// A whole warp adds its shares at once, so that a card on which every word is wrong ends too.
  __device__ void add_to(Tally* tally) {
    for (int distance = 16; distance > 0; distance /= 2) {
      wrong_words += __shfl_xor_sync(~0U, wrong_words, distance);
      first_offset_bytes =
          min(first_offset_bytes, __shfl_xor_sync(~0U, first_offset_bytes, distance));
      last_offset_bytes = max(last_offset_bytes, __shfl_xor_sync(~0U, last_offset_bytes, distance));
    }
    if (threadIdx.x % 32 != 0) return;
    atomicAdd(&tally->wrong_words, wrong_words);
    atomicMin(&tally->first_offset_bytes, first_offset_bytes);
    atomicMax(&tally->last_offset_bytes, last_offset_bytes);
  }
};

template <Content kContent>
__global__ void __launch_bounds__(kThreads)
    check_kernel(const ulonglong2* region, std::uint64_t region_offset_bytes, Pattern pattern,
                 Tally* tally) {
  ulonglong2 found[kThreadAccesses];
#pragma unroll
  for (unsigned turn = 0; turn < kThreadAccesses; ++turn) found[turn] = region[index_of(turn)];

  const auto for_each_word = [&](auto&& visit) {
#pragma unroll
    for (unsigned turn = 0; turn < kThreadAccesses; ++turn) {
      const std::uint64_t offset_bytes = region_offset_bytes + index_of(turn) * sizeof *region;
      visit(Mismatch{offset_bytes, word_at<kContent>(pattern, offset_bytes), found[turn].x});
      visit(
          Mismatch{offset_bytes + 8, word_at<kContent>(pattern, offset_bytes + 8), found[turn].y});
    }
  };
  std::uint64_t flipped = 0;
  for_each_word([&](const Mismatch& word) { flipped |= word.expected ^ word.found; });
  if (!__any_sync(~0U, flipped != 0)) return;

  // The words are not read again, as a second read of a weak cell may well be right.
  ThreadTally own;
  for_each_word([&](const Mismatch& word) { own.note(word, tally); });
  own.add_to(tally);
}

}  // namespace warpgauge::memtest_suite
