// The matrix product for Hopper.
//
// A cluster of two blocks computes a tile of 256 x 256, each block half of the rows. In a block,
// one thread keeps a ring of stages in shared memory filled through the bulk copy engine, and two
// warpgroups multiply what has landed. Both blocks need the same piece of B, so each fetches half
// of it for both: the clock is bound by power, and every byte that is not moved buys speed.
#pragma once

#include <type_traits>

#include "suites/tensor/gemm/bulk_copy.cuh"
#include "suites/tensor/gemm/output.cuh"
#include "suites/tensor/gemm/wgmma.cuh"

namespace warpgauge::gemm::hopper {

inline constexpr int kMultiplyingWarps = 8;
inline constexpr int kThreads = 3 * kWarpgroupThreads;
inline constexpr int kStages = 4;
inline constexpr int kStepDepth = kHopperRowBytes / 2;
inline constexpr int kStageABytes = kTileRows * kHopperRowBytes;
inline constexpr int kStageBytes = kStageABytes + kTileColumns * kHopperRowBytes;
/// Each warp has two of these buffers for results on their way out.
inline constexpr int kStoreBytes = kHopperStoreRows * kHopperRowBytes;
inline constexpr int kStoresOffset = kStages * kStageBytes;
inline constexpr int kBarriersOffset = kStoresOffset + kMultiplyingWarps * 2 * kStoreBytes;
inline constexpr int kSharedBytes = kSwizzleBytes + kBarriersOffset + 2 * kStages * kBarrierBytes;

/// A thread's position in the ring of stages.
struct Ring {
  std::uint32_t memory;
  std::uint32_t stage = 0;
  std::uint32_t parity = 0;

  __device__ std::uint32_t a() const { return memory + stage * kStageBytes; }
  __device__ std::uint32_t b() const { return a() + kStageABytes; }
  /// Passed once the stage's copies have landed.
  __device__ std::uint32_t filled() const {
    return memory + kBarriersOffset + stage * kBarrierBytes;
  }
  /// Passed once all warps of both blocks have read the stage.
  __device__ std::uint32_t emptied() const { return filled() + kStages * kBarrierBytes; }
  __device__ void advance() {
    stage = (stage + 1) % kStages;
    parity ^= stage == 0;
  }
};

__device__ inline int block_in_cluster() {
  return blockIdx.x % kClusterBlocks;
}

__device__ inline void fetch_tile(Ring& ring, const CopyMaps& maps, const Tile& tile, int steps) {
  const int b_rows = (tile.narrow ? kNarrowColumns : kTileColumns) / kClusterBlocks;
  const int first_b_row = block_in_cluster() * b_rows;
  for (int step = 0; step < steps; ++step, ring.advance()) {
    const int depth = (tile.backwards ? steps - 1 - step : step) * kStepDepth;
    wait_at(ring.emptied(), ring.parity ^ 1);
    expect_bytes(ring.filled(), kStageABytes + kClusterBlocks * b_rows * kHopperRowBytes);
    load_box_for_both(ring.b() + first_b_row * kHopperRowBytes,
                      tile.narrow ? maps.narrow_b : maps.b, tile.column + first_b_row, depth,
                      ring.filled());
    load_box(ring.a(), maps.a, tile.row + block_in_cluster() * kTileRows, depth, ring.filled());
  }
}

__device__ inline void release_stage(std::uint32_t emptied) {
  const int lane = threadIdx.x % 32;
  if (lane < kClusterBlocks) arrive_in_block(emptied, lane);
}

/// Rounds a warp's 16 rows and sends them off through the copy engine, 64 columns at a time, so
/// that the warp can start on its next tile while they are being written.
template <Element kElement, int kCount>
__device__ inline void store_rounded(float (&sums)[kCount], std::uint32_t buffers,
                                     const CopyMaps::Map& map, int row, int column) {
  constexpr int kColumns = 2 * kCount, kBoxColumns = kHopperRowBytes / 2;
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int box = 0; box * kBoxColumns < kColumns; ++box) {
    // The last box of a narrow tile overlaps the one before it.
    const int first = min(box * kBoxColumns, kColumns - kBoxColumns);
    const std::uint32_t buffer = buffers + box % 2 * kStoreBytes;
    if (lane == 0) box == 0 ? wait_for_stores<0>() : wait_for_stores<1>();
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

template <Element kElement, int kColumns, class Output>
__device__ inline void multiply_tile(Ring& ring, const Shape& shape, const Output& output,
                                     const CopyMaps& maps, const Tile& tile, int warp) {
  const int first_row = warp / 4 * kWarpgroupRows;
  float sums[kColumns / 2];
  std::uint32_t previous = 0;
  for (int step = 0; step < shape.depth / kStepDepth; ++step, ring.advance()) {
    wait_at(ring.filled(), ring.parity);
    start_wgmma_group<kElement>(sums, ring.a() + first_row * kHopperRowBytes, ring.b(), step > 0);
    wait_for_wgmma<1>();
    if (step > 0) release_stage(previous);
    previous = ring.emptied();
  }
  finish_wgmma(sums);
  release_stage(previous);

  const int block_row = tile.row + block_in_cluster() * kTileRows;
  if constexpr (std::is_same_v<Output, RoundedOutput>) {
    store_rounded<kElement>(sums, ring.memory + kStoresOffset + warp * 2 * kStoreBytes, maps.c,
                            block_row + warp * kHopperStoreRows, tile.column);
  } else {
    deliver<kElement>(output, sums, [&](int pair) {
      return std::int64_t{block_row + first_row + wgmma_row(pair)} * shape.columns + tile.column +
             wgmma_column(pair);
    });
  }
}

template <Element kElement, class Output>
__global__ void __cluster_dims__(kClusterBlocks, 1, 1) __launch_bounds__(kThreads, 1)
    multiply(const Product product, const Output output, const __grid_constant__ CopyMaps maps) {
  Ring ring{aligned_shared_memory()};
  if (threadIdx.x < kStages) {
    const Ring own{ring.memory, threadIdx.x};
    init_barrier(own.filled(), 1);
    init_barrier(own.emptied(), kClusterBlocks * kMultiplyingWarps);
    publish_shared_memory();
  }
  sync_cluster();

  const int workers = gridDim.x / kClusterBlocks;
  const int first_tile = (blockIdx.x / kClusterBlocks + product.rotation) % workers;
  // The shuffle tells the compiler that the number is the same in the whole warp.
  const int warp = __shfl_sync(~0U, threadIdx.x / 32, 0);
  if (warp >= kMultiplyingWarps) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    if (threadIdx.x == kMultiplyingWarps * 32) {
      for (int index = first_tile; index < product.tile_count; index += workers)
        fetch_tile(ring, maps, Tile{product.tiles[index]}, product.shape.depth / kStepDepth);
    }
    __syncwarp();
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    for (int index = first_tile; index < product.tile_count; index += workers) {
      const Tile tile = product.tiles[index];
      if (__shfl_sync(~0U, tile.narrow, 0)) {
        multiply_tile<kElement, kNarrowColumns>(ring, product.shape, output, maps, tile, warp);
      } else {
        multiply_tile<kElement, kTileColumns>(ring, product.shape, output, maps, tile, warp);
      }
    }
    wait_for_stores<0>();
  }
  // A block's shared memory must outlive the other block's arrivals at its barriers.
  sync_cluster();
}

template <Element kElement, class Output>
Kernel kernel() {
  return {reinterpret_cast<const void*>(multiply<kElement, Output>), kThreads, kSharedBytes};
}

}  // namespace warpgauge::gemm::hopper
