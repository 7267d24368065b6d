// A stage of the portable product: 64 bytes of each row of A and B that a tile needs, in shared
// memory. Eight warps share a tile, two down and four across. `kRows` is the tile's height.
#pragma once

#include <cstdint>

#include "kit/gemm/product.hpp"

namespace warpgauge::gemm::portable {

inline constexpr int kThreads = 256;
/// The columns of a warp.
inline constexpr int kWarpSide = 64;
inline constexpr int kRowBytes = 64;
inline constexpr int kRowChunks = kRowBytes / 16;
/// One matrix instruction takes a slice of 32 bytes from each row.
inline constexpr int kSlices = kRowChunks / 2;
inline constexpr int kRowsPerCopy = kThreads / kRowChunks;

template <int kRows>
inline constexpr int kStageBytes = (kRows + kTileColumns) * kRowBytes;
/// A thread copies this many chunks of 16 bytes into each stage.
template <int kRows>
inline constexpr int kCopies = kStageBytes<kRows> / 16 / kThreads;

template <Element kElement>
inline constexpr int kWordsPerSum = sizeof(SumOf<kElement>) / 4;
template <Element kElement, int kRows>
using Sums = SumOf<kElement>[kRows * kTileColumns / kThreads / kWordsPerSum<kElement>];

/// A stage has A's rows and then B's. The swizzle spreads a column of eight rows over all banks.
__device__ inline unsigned chunk_offset(unsigned row, unsigned chunk) {
  return row * kRowBytes + (chunk ^ (row / (8 / kRowChunks) % kRowChunks)) * 16;
}

template <int kRows>
__device__ inline int warp_row() {
  return threadIdx.x / 32 % 2 * (kRows / 2);
}
__device__ inline int warp_column() {
  return threadIdx.x / 64 * kWarpSide;
}

/// The chunks that this thread copies into each stage of one tile.
template <int kRows>
class Source {
 public:
  __device__ Source(const Product& product, int a_row, int b_row)
      : copy_stride_(kRowsPerCopy * product.row_bytes),
        a_(first_chunk(product.a, a_row, product.row_bytes)),
        b_(first_chunk(product.b, b_row, product.row_bytes)) {}

  __device__ const char* from(int copy) const {
    constexpr int kCopiesOfA = kRows / kRowsPerCopy;
    return copy < kCopiesOfA ? a_ + offset_of(copy) : b_ + offset_of(copy - kCopiesOfA);
  }
  __device__ static unsigned to(int copy) {
    return chunk_offset(threadIdx.x / kRowChunks, threadIdx.x % kRowChunks) +
           copy * kRowsPerCopy * kRowBytes;
  }
  __device__ void advance() {
    a_ += kRowBytes;
    b_ += kRowBytes;
  }

 private:
  __device__ static const char* first_chunk(const void* matrix, int row, std::int64_t row_bytes) {
    return static_cast<const char*>(matrix) + (row + threadIdx.x / kRowChunks) * row_bytes +
           threadIdx.x % kRowChunks * 16;
  }

  /// Hidden from the compiler, which would else compute each address from the one before it. That
  /// is 1% slower.
  __device__ std::uint64_t offset_of(int copy) const {
    std::uint64_t offset = std::uint64_t{copy_stride_} * copy;
    asm volatile("" : "+l"(offset));
    return offset;
  }

  unsigned copy_stride_;
  const char* a_;
  const char* b_;
};

/// One slice of 16 rows of A or B, as mma_16x8 wants it.
using Fragment = std::uint32_t[4];

/// Where in a stage this thread points ldmatrix for the first fragment of its warp.
template <int kRows>
__device__ inline unsigned a_offset(int slice) {
  const unsigned lane = threadIdx.x % 32;
  return chunk_offset(warp_row<kRows>() + lane % 16, 2 * slice + lane / 16);
}
template <int kRows>
__device__ inline unsigned b_offset(int slice) {
  const unsigned lane = threadIdx.x % 32;
  return chunk_offset(kRows + warp_column() + lane / 16 * 8 + lane % 8, 2 * slice + lane / 8 % 2);
}

__device__ inline void load_fragment(Fragment& words, std::uint32_t first, int part) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "r"(first + part * 16 * kRowBytes)
               : "memory");
}

}  // namespace warpgauge::gemm::portable
