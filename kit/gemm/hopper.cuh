// The matrix product for Hopper, in all types but FP8.
//
// Three warpgroups multiply what has landed in the ring. A cluster's tile of 384 x 256 is the
// largest whose sums fit the registers. That leaves no registers for a warp that only fetches, so
// the first warp does it while its wgmma runs.
#pragma once

#include "kit/gemm/hopper_output.cuh"

namespace warpgauge::gemm::hopper {

using TallRing = Ring<kHopperTiling.tall_rows, 3>;

/// A short tile has no rows for the third warpgroup, which only keeps the ring turning.
__device__ inline void sit_out_tile(TallRing& ring, int steps) {
#pragma unroll 1
  for (int step = 0; step < steps; ++step, ring.advance()) {
    wait_at(ring.filled(), ring.parity);
    __syncwarp();
    release_stage(ring.emptied());
  }
}

template <Element kElement, int kColumns, class Output>
__device__ inline void multiply_tile(TallRing& ring, Fetcher<TallRing>& fetcher,
                                     const Product& product, const Output& output,
                                     const CopyMaps& maps, const Tile& tile, int warp) {
  const int first_row = warp / 4 * kWarpgroupRows;
  SumOf<kElement> sums[kTileColumns / 2] = {};
#pragma unroll 1
  for (int step = 0; step < product.row_bytes / kHopperRowBytes; ++step, ring.advance()) {
    if (warp == 0) pace(output);
    wait_at(ring.filled(), ring.parity);
    start_wgmma_group<kElement, kColumns>(sums,
                                          descriptor_of(ring.a() + first_row * kHopperRowBytes),
                                          descriptor_of(ring.b()), step > 0);
    if (warp == 0) fetcher.fetch_step();
    // The other warpgroups keep the tensor cores busy meanwhile.
    wait_for_wgmma<0>();
    release_stage(ring.emptied());
  }
  finish_wgmma(sums);
  finish_tile<kElement, kColumns>(sums, product, output, maps, tile, warp,
                                  ring.store_buffers(warp));
}

template <Element kElement, class Output>
__global__ void __cluster_dims__(kClusterBlocks, 1, 1) __launch_bounds__(kThreads, 1)
    multiply(const Product product, const Output output, const __grid_constant__ CopyMaps maps) {
  TallRing ring = TallRing::set_up();
  const int warp = same_in_warp(threadIdx.x / 32);
  Fetcher fetcher{product, maps, ring};
  if (warp == 0) {
    for (int stage = 0; stage < TallRing::kStages - 1; ++stage) fetcher.fetch_step();
  }
  for (int index = same_in_warp(first_tile(product)); index < product.tile_count;
       index += worker_count()) {
    const Tile tile = product.tiles[index];
    const int rows = same_in_warp(tile.rows);
    if (warp * kHopperStoreRows * kClusterBlocks >= rows) {
      if (rows > 0) sit_out_tile(ring, product.row_bytes / kHopperRowBytes);
      continue;
    }
    if constexpr (kHasNarrowTiles<Output>) {
      if (same_in_warp(tile.columns) == kNarrowColumns) {
        multiply_tile<kElement, kNarrowColumns>(ring, fetcher, product, output, maps, tile, warp);
        continue;
      }
    }
    multiply_tile<kElement, kTileColumns>(ring, fetcher, product, output, maps, tile, warp);
  }
  leave_cluster();
}

template <Element kElement, class Output>
Kernel kernel() {
  return {reinterpret_cast<const void*>(multiply<kElement, Output>), kThreads,
          TallRing::kSharedBytes, kElement, tiling_for<Output>(kHopperTiling)};
}

}  // namespace warpgauge::gemm::hopper
