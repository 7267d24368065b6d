// Hopper's matrix product in FP8.
//
// The tensor cores keep only about 14 bits of a sum in this type. So after each 128 of the depth
// their sums are added to real FP32 ones, as cuBLASLt does by default. Both kinds of sums need
// registers, so only two warpgroups multiply, and take turns at the tensor cores while the other
// adds. The third gives them most of its registers, and its first warp fetches.
#pragma once

#include "kit/gemm/hopper_output.cuh"

namespace warpgauge::gemm::hopper {

using Fp8Ring = Ring<kHopperFp8Tiling.tall_rows, 4>;

/// The columns whose partial sums fit beside the whole tile's sums.
inline constexpr int kHalfColumns = kTileColumns / 2;

template <int kColumns>
__device__ inline void add_partial_sums(float* sums, const float (&partial)[kHalfColumns / 2]) {
#pragma unroll
  for (int index = 0; index < kColumns / 2; ++index) sums[index] += partial[index];
}

/// A tile takes whole rounds of the ring, so that each stage's addresses are constants.
template <int kColumns, class Output>
__device__ inline void multiply_fp8_tile(Fp8Ring& ring, const Product& product,
                                         const Output& output, const CopyMaps& maps,
                                         const Tile& tile, int warp) {
  constexpr int kSecondHalf = kHalfColumns * kHopperRowBytes / kDescribedBytes;
  ring.stage = 0;
  const std::uint32_t first_a =
      descriptor_of(ring.a() + warp / 4 * kWarpgroupRows * kHopperRowBytes);
  const std::uint32_t first_b = descriptor_of(ring.b());
  float sums[kTileColumns / 2] = {}, partial[kHalfColumns / 2];
  wait_at(ring.filled(), ring.parity);
#pragma unroll 1
  for (int rounds = product.row_bytes / kHopperRowBytes / Fp8Ring::kStages; rounds > 0; --rounds) {
#pragma unroll
    for (int stage = 0; stage < Fp8Ring::kStages; ++stage) {
      const std::uint32_t offset = stage * Fp8Ring::kStageBytes / kDescribedBytes;
      const std::uint32_t a = first_a + offset, b = first_b + offset;
      start_wgmma_group<Element::fp8, kHalfColumns>(partial, a, b, false);
      finish_wgmma(partial);
      add_partial_sums<kHalfColumns>(sums, partial);
      start_wgmma_group<Element::fp8, kColumns - kHalfColumns>(partial, a, b + kSecondHalf, false);
      // The wait for the next stage costs nothing while the instructions run.
      ring.stage = stage;
      const std::uint32_t emptied = ring.emptied();
      ring.advance();
      if (stage < Fp8Ring::kStages - 1 || rounds > 1) wait_at(ring.filled(), ring.parity);
      finish_wgmma(partial);
      release_stage(emptied);
      add_partial_sums<kColumns - kHalfColumns>(sums + kHalfColumns / 2, partial);
    }
  }
  finish_tile<Element::bf16, kColumns>(sums, product, output, maps, tile, warp,
                                       ring.store_buffers(warp));
}

template <class Output>
__global__ void __cluster_dims__(kClusterBlocks, 1, 1) __launch_bounds__(kThreads, 1)
    multiply_fp8(const Product product, const Output output,
                 const __grid_constant__ CopyMaps maps) {
  Fp8Ring ring = Fp8Ring::set_up();
  const int warp = same_in_warp(threadIdx.x / 32);
  if (warp >= Fp8Ring::kWarps) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (warp == Fp8Ring::kWarps) {
      for (Fetcher fetcher{product, maps, ring}; !fetcher.is_done();) fetcher.fetch_step();
    }
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    for (int index = same_in_warp(first_tile(product)); index < product.tile_count;
         index += worker_count()) {
      const Tile tile = product.tiles[index];
      const int columns = same_in_warp(tile.columns);
      if (columns == kTileColumns) {
        multiply_fp8_tile<kTileColumns>(ring, product, output, maps, tile, warp);
      } else if constexpr (kHasNarrowTiles<Output>) {
        if (columns > 0) multiply_fp8_tile<kNarrowColumns>(ring, product, output, maps, tile, warp);
      }
    }
  }
  leave_cluster();
}

/// It rounds its results to BF16, and cannot be paced.
template <class Output>
Kernel fp8_kernel() {
  return {reinterpret_cast<const void*>(multiply_fp8<Output>), kThreads, Fp8Ring::kSharedBytes,
          Element::fp8, tiling_for<Output>(kHopperFp8Tiling)};
}

}  // namespace warpgauge::gemm::hopper
