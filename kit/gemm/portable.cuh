// The matrix product for all GPUs but Hopper: the kernel, and the way out for its results.
#pragma once

#include <type_traits>

#include "kit/gemm/portable_async.cuh"
#include "kit/gemm/portable_plain.cuh"

namespace warpgauge::gemm::portable {

template <Family kFamily, Element kElement>
inline constexpr bool kCopiesAsync = kFamily >= Family::ampere&& kElement != Element::fp64;

/// Rounds a warp's results and turns them in shared memory, 32 rows at a time, so that each store
/// writes whole lines. Storing them straight from the registers costs 4% of an H100's speed.
template <Element kElement, class Layout, int kSums>
__device__ inline void store_rounded(float (&sums)[kSums], char* stages, std::uint16_t* c,
                                     int columns) {
  constexpr int kPartRows = 32, kPartPairs = kPartRows * kWarpSide / 32 / 2;
  constexpr int kLineBytes = 2 * kWarpSide;
  char* const buffer = stages + threadIdx.x / 32 * kPartRows * kLineBytes;
  const auto chunk_at = [buffer](unsigned row, unsigned column) {
    return buffer + row % kPartRows * kLineBytes + (column / 8 ^ row % 8) * 16;
  };
#pragma unroll
  for (int part = 0; part < kSums / 2 / kPartPairs; ++part) {
#pragma unroll
    for (int pair = part * kPartPairs; pair < (part + 1) * kPartPairs; ++pair) {
      const int column = Layout::column(pair);
      *reinterpret_cast<std::uint32_t*>(chunk_at(Layout::row(pair), column) + column % 8 * 2) =
          rounded_pair<kElement>(sums[2 * pair], sums[2 * pair + 1]);
    }
    __syncwarp();
#pragma unroll
    for (int first_row = part * kPartRows; first_row < (part + 1) * kPartRows; first_row += 4) {
      const int row = first_row + threadIdx.x % 32 / 8, column = threadIdx.x % 8 * 8;
      *reinterpret_cast<uint4*>(c + row * columns + column) =
          *reinterpret_cast<const uint4*>(chunk_at(row, column));
    }
    __syncthreads();
  }
}

template <Family kFamily, Element kElement, int kRows, class Output>
__device__ inline void multiply_tile(const Product& product, const Output& output,
                                     const Tile& tile) {
  extern __shared__ uint4 dynamic_shared[];
  char* const stages = reinterpret_cast<char*>(dynamic_shared);
  constexpr int kWords = kWordsPerSum<kElement>;
  const int steps = product.row_bytes / kRowBytes;
  const Source<kRows> source{product, tile.row, tile.column / kWords};
  Sums<kElement, kRows> sums = {};
  if constexpr (kCopiesAsync<kFamily, kElement>) {
    sum_with_async_copies<kElement>(sums, source, steps, stages, output);
  } else {
    sum_through_registers<kFamily, kElement>(sums, source, steps, stages, output);
  }
  using Layout = std::conditional_t<kFamily == Family::volta, VoltaLayout<kWarpSide>,
                                    MmaLayout<kWarpSide / kWords>>;
  const int columns = fresh(product.shape.columns);
  const std::int64_t first =
      std::int64_t{tile.row + warp_row<kRows>()} * columns + tile.column + warp_column();
  if constexpr (std::is_same_v<Output, RoundedOutput>) {
    store_rounded<kElement, Layout>(sums, stages + fresh(0),
                                    static_cast<std::uint16_t*>(output.c) + first, columns);
  } else {
    deliver(output, sums, [&](int pair) {
      return first + Layout::row(pair / kWords) * columns +
             (Layout::column(pair / kWords) + pair % kWords) * kWords;
    });
  }
}

template <Family kFamily, Element kElement, class Output>
__global__ void __launch_bounds__(kThreads, 1)
    multiply(const Product product, const Output output) {
  if constexpr (kIsCompiled<kFamily>) {
    for (int index = (blockIdx.x + product.rotation) % gridDim.x; index < product.tile_count;
         index += gridDim.x) {
      const Tile& tile = product.tiles[index];
      static_assert(kAsyncTiling.short_rows == kPlainRows);
      if (tile.rows == kPlainRows) {
        multiply_tile<kFamily, kElement, kPlainRows>(product, output, tile);
      } else if constexpr (kCopiesAsync<kFamily, kElement>) {
        if (tile.rows > 0)
          multiply_tile<kFamily, kElement, kAsyncTiling.tall_rows>(product, output, tile);
      }
    }
  }
}

template <Family kFamily, Element kElement, class Output>
Kernel kernel() {
  constexpr bool kIsAsync = kCopiesAsync<kFamily, kElement>;
  constexpr Tiling kTiling = kIsAsync ? kAsyncTiling : kPlainTiling;
  Tiling tiling = kTiling;
  tiling.rests_spare_sms = std::is_same_v<Output, RoundedOutput>;
  return {reinterpret_cast<const void*>(multiply<kFamily, kElement, Output>), kThreads,
          (kIsAsync ? kAsyncStages : 2) * kStageBytes<kTiling.tall_rows>, kElement, tiling};
}

}  // namespace warpgauge::gemm::portable
