// How Hopper's products get their inputs. A cluster of two blocks computes a tile, each block half
// of the rows. The bulk copy engine keeps a ring of stages in shared memory filled. The clock is
// bound by power, so every byte that is not moved buys speed: each block fetches half of B for
// both.
#pragma once

#include "kit/gemm/bulk_copy.cuh"
#include "kit/gemm/wgmma.cuh"

namespace warpgauge::gemm::hopper {

inline constexpr int kThreads = 3 * kWarpgroupThreads;
/// In the 16-bit units of the copy maps.
inline constexpr int kStepDepth = kHopperRowBytes / 2;
/// Each warp that multiplies has two of these buffers for results on their way out.
inline constexpr int kStoreBytes = kHopperStoreRows * kHopperRowBytes;

/// A thread's position in the ring of stages, for tiles of up to `kTileRows`.
template <int kTileRows, int kStageCount>
struct Ring {
  static constexpr int kTallRows = kTileRows;
  static constexpr int kStages = kStageCount;
  /// Those that multiply.
  static constexpr int kWarps = kTallRows / kClusterBlocks / kHopperStoreRows;
  static constexpr int kStageABytes = kTallRows / kClusterBlocks * kHopperRowBytes;
  static constexpr int kStageBytes = kStageABytes + kTileColumns * kHopperRowBytes;
  static constexpr int kStoresOffset = kStages * kStageBytes;
  static constexpr int kBarriersOffset = kStoresOffset + kWarps * 2 * kStoreBytes;
  static constexpr int kSharedBytes = kSwizzleBytes + kBarriersOffset + 2 * kStages * kBarrierBytes;

  std::uint32_t memory;
  std::uint32_t stage = 0;
  std::uint32_t parity = 0;

  /// All threads of the cluster call this at their start.
  __device__ static Ring set_up() {
    const Ring own{aligned_shared_memory(), threadIdx.x};
    if (threadIdx.x < kStages) {
      init_barrier(own.filled(), 1);
      init_barrier(own.emptied(), kClusterBlocks * kWarps);
      publish_shared_memory();
    }
    sync_cluster();
    return {own.memory};
  }

  __device__ std::uint32_t a() const { return memory + stage * kStageBytes; }
  __device__ std::uint32_t b() const { return a() + kStageABytes; }
  __device__ std::uint32_t store_buffers(int warp) const {
    return memory + kStoresOffset + warp * 2 * kStoreBytes;
  }
  /// Passed once the stage's copies have landed.
  __device__ std::uint32_t filled() const {
    return memory + kBarriersOffset + stage * kBarrierBytes;
  }
  /// Passed once all warps of both blocks have read the stage.
  __device__ std::uint32_t emptied() const { return filled() + kStages * kBarrierBytes; }
  __device__ void advance() {
    stage = stage == kStages - 1 ? 0 : stage + 1;
    parity ^= stage == 0;
  }
};

__device__ inline void release_stage(std::uint32_t emptied) {
  const int lane = threadIdx.x % 32;
  if (lane < kClusterBlocks) arrive_in_block(emptied, lane);
}

__device__ inline int block_in_cluster() {
  return blockIdx.x % kClusterBlocks;
}

__device__ inline int worker_count() {
  return gridDim.x / kClusterBlocks;
}

__device__ inline int first_tile(const Product& product) {
  return (product.workers[blockIdx.x / kClusterBlocks] + product.rotation) % worker_count();
}

/// Tells the compiler that a value is the same in the whole warp, as wgmma's operands must be.
__device__ inline int same_in_warp(int value) {
  return __shfl_sync(~0U, value, 0);
}

/// Goes through the steps of a worker's tiles, ahead of the multiplication. A whole warp calls it.
template <class Stages>
class Fetcher {
 public:
  __device__ Fetcher(const Product& product, const CopyMaps& maps, const Stages& ring)
      : product_(product), maps_(maps), ring_(ring) {
    start_tile(first_tile(product));
  }

  __device__ bool is_done() const { return tile_.rows == 0; }

  /// Waits until the next stage is free in both blocks, and starts its copies.
  __device__ void fetch_step() {
    if (is_done()) return;
    const int steps = product_.row_bytes / kHopperRowBytes;
    wait_at(ring_.emptied(), ring_.parity ^ 1);
    if (is_elected()) start_copies((tile_.backwards ? steps - 1 - step_ : step_) * kStepDepth);
    __syncwarp();
    ring_.advance();
    if (++step_ == steps) start_tile(index_ + worker_count());
  }

 private:
  __device__ void start_tile(int index) {
    index_ = index;
    step_ = 0;
    tile_ = index < product_.tile_count ? product_.tiles[index] : Tile{};
  }

  /// The second block's part of B is what a narrow tile cuts short.
  __device__ void start_copies(int depth) const {
    const int a_rows = tile_.rows / kClusterBlocks;
    const int first_b_row = block_in_cluster() * (kTileColumns / kClusterBlocks);
    const bool is_cut = first_b_row > 0 && tile_.columns == kNarrowColumns;
    expect_bytes(ring_.filled(), (a_rows + tile_.columns) * kHopperRowBytes);
    load_box_for_both(ring_.b() + first_b_row * kHopperRowBytes, is_cut ? maps_.narrow_b : maps_.b,
                      tile_.column + first_b_row, depth, ring_.filled());
    load_box(ring_.a(), tile_.rows == Stages::kTallRows ? maps_.a : maps_.short_a,
             tile_.row + block_in_cluster() * a_rows, depth, ring_.filled());
  }

  const Product& product_;
  const CopyMaps& maps_;
  Stages ring_;
  int index_ = 0;
  int step_ = 0;
  Tile tile_;
};

}  // namespace warpgauge::gemm::hopper
