// What the global suite's kernels should have read and written, worked out another way.
#pragma once

#include <cstdint>

#include "kit/program/random_words.cuh"

namespace warpgauge::global_suite {

/// Which thread wrote which byte.
struct WriteLayout {
  std::uint32_t operand_bytes;
  std::uint32_t block_threads;
  std::uint32_t tile_bytes;
};

/// The sum, modulo 2^32, of what fill_random writes, read as unsigned numbers of `piece_bytes`.
std::uint32_t random_checksum(std::size_t word_count, std::uint64_t seed, int piece_bytes);

// Each returns the number of 8-byte words that are wrong.
std::uint64_t count_not_equal(const Words& buffer, std::uint64_t expected);
std::uint64_t count_not_written(const Words& buffer, std::uint32_t seed, WriteLayout layout);

}  // namespace warpgauge::global_suite
