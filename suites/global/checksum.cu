#include "kit/program/random.hpp"
#include "suites/global/checksum.cuh"
#include "suites/global/kernels.cuh"

namespace warpgauge::global_suite {
namespace {

struct SameWord {
  std::uint64_t word;
  __device__ std::uint64_t operator()(std::size_t) const { return word; }
};

/// Works back from each byte's address to the thread that owns it.
struct WrittenWord {
  std::uint32_t seed;
  WriteLayout layout;

  __device__ std::uint64_t operator()(std::size_t index) const {
    const auto block = static_cast<std::uint32_t>(index / (layout.tile_bytes / 8));
    const auto first = static_cast<std::uint32_t>(index % (layout.tile_bytes / 8) * 8);
    std::uint64_t word = 0;
    for (std::uint32_t byte = 0; byte < 8; ++byte) {
      const std::uint32_t operand = (first + byte) / layout.operand_bytes;
      const std::uint32_t thread = block * layout.block_threads + operand % layout.block_threads;
      const std::uint32_t position = operand / layout.block_threads * layout.operand_bytes +
                                     (first + byte) % layout.operand_bytes;
      const std::uint64_t value =
          written_word(seed, thread, position / 4) >> (position % 4 * 8) & 0xffU;
      word |= value << (byte * 8);
    }
    return word;
  }
};

struct SumOfPieces {
  std::uint64_t seed;
  int piece_bits;

  __device__ std::uint64_t operator()(std::size_t index) const {
    std::uint64_t sum = 0;
    for (std::uint64_t rest = random_bits(seed, index); rest != 0; rest >>= piece_bits)
      sum += rest & ((1ULL << piece_bits) - 1);
    return sum;
  }
};

}  // namespace

std::uint32_t random_checksum(std::size_t word_count, std::uint64_t seed, int piece_bytes) {
  return static_cast<std::uint32_t>(sum_over(word_count, SumOfPieces{seed, piece_bytes * 8}));
}

std::uint64_t count_not_equal(const Words& buffer, std::uint64_t expected) {
  return count_wrong(buffer.get(), buffer.size(), SameWord{expected});
}

std::uint64_t count_not_written(const Words& buffer, std::uint32_t seed, WriteLayout layout) {
  return count_wrong(buffer.get(), buffer.size(), WrittenWord{seed, layout});
}

}  // namespace warpgauge::global_suite
