// The way out for the results of Hopper's products.
#pragma once

#include <type_traits>

#include "kit/gemm/hopper_ring.cuh"
#include "kit/gemm/output.cuh"

namespace warpgauge::gemm::hopper {

/// Any other output takes whole rows of sums, and so gets wide tiles alone.
template <class Output>
inline constexpr bool kHasNarrowTiles = std::is_same_v<Output, RoundedOutput>;

template <class Output>
constexpr Tiling tiling_for(Tiling tiling) {
  tiling.has_narrow_tiles = tiling.rests_spare_sms = kHasNarrowTiles<Output>;
  return tiling;
}

/// Rounds a warp's 16 rows and sends them off through the copy engine, 64 columns at a time, so
/// that the warp can start on its next tile while they are being written.
template <Element kElement, int kColumns>
__device__ inline void store_rounded(float (&sums)[kTileColumns / 2], std::uint32_t buffers,
                                     const CopyMaps::Map& map, int row, int column) {
  constexpr int kBoxColumns = kHopperRowBytes / 2;
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int box = 0; box * kBoxColumns < kColumns; ++box) {
    // The last box of a narrow tile overlaps the one before it.
    const int first = min(box * kBoxColumns, kColumns - kBoxColumns);
    const std::uint32_t buffer = buffers + box % 2 * kStoreBytes;
    if (lane == 0) wait_for_stores<1>();
    __syncwarp();
#pragma unroll
    for (int part = 0; part < kBoxColumns / 16; ++part) {
      const float* const eight = sums + first / 2 + part * 8;
      asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                       buffer + swizzled_offset(lane % 16, 2 * part + lane / 16)),
                   "r"(rounded_pair<kElement>(eight[0], eight[1])),
                   "r"(rounded_pair<kElement>(eight[2], eight[3])),
                   "r"(rounded_pair<kElement>(eight[4], eight[5])),
                   "r"(rounded_pair<kElement>(eight[6], eight[7]))
                   : "memory");
    }
    publish_shared_memory();
    __syncwarp();
    if (lane == 0) store_box(map, row, column + first, buffer);
  }
}

/// Hands a warp's sums to the output. A RoundedOutput gets them in the type `kRounded`.
template <Element kRounded, int kColumns, class Sum, class Output>
__device__ inline void finish_tile(Sum (&sums)[kTileColumns / 2], const Product& product,
                                   const Output& output, const CopyMaps& maps, const Tile& tile,
                                   int warp, std::uint32_t buffers) {
  const int block_row = tile.row + block_in_cluster() * (tile.rows / kClusterBlocks);
  if constexpr (std::is_same_v<Output, RoundedOutput>) {
    store_rounded<kRounded, kColumns>(sums, buffers, maps.c, block_row + warp * kHopperStoreRows,
                                      tile.column);
  } else {
    const int first_row = block_row + warp / 4 * kWarpgroupRows;
    deliver(output, sums, [&](int pair) {
      return std::int64_t{first_row + wgmma_row(pair)} * product.shape.columns + tile.column +
             wgmma_column(pair);
    });
  }
}

/// All threads of the cluster call this at their end.
__device__ inline void leave_cluster() {
  wait_for_stores<0>();
  // A block's shared memory must outlive the other block's arrivals at its barriers.
  sync_cluster();
}

}  // namespace warpgauge::gemm::hopper
