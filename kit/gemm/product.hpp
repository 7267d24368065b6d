// What the host hands to the kernels that multiply matrices. Both compilers read this file.
#pragma once

#include <cstdint>

#include "kit/gemm/element.hpp"

namespace warpgauge::gemm {

inline constexpr int kTileColumns = 256;
/// Sixteen tiles of this width take the place of fifteen wide ones.
inline constexpr int kNarrowColumns = 240;
/// On Hopper two blocks share each tile, one below the other.
inline constexpr int kClusterBlocks = 2;

/// The tiles that a kernel can compute. Larger ones move fewer bytes for each operation, and the
/// smaller ones let all workers finish at the same time.
struct Tiling {
  int tall_rows = 0;
  int short_rows = 0;
  int band_rows = 0;  ///< The height of the part of the result that one wave of tiles covers.
  bool has_narrow_tiles = false;
  /// SMs that would not shorten the product stay idle and leave their power to the others, which
  /// gains 1.6% on an H100. It is not for a product that is to test every SM.
  bool rests_spare_sms = false;
};

inline constexpr Tiling kHopperTiling{384, 256, 8 * 384};
inline constexpr Tiling kHopperFp8Tiling{256, 256, 11 * 256};
/// Those of the portable kernel, with asynchronous copies and without them.
inline constexpr Tiling kAsyncTiling{192, 128, 11 * 192};
inline constexpr Tiling kPlainTiling{128, 128, 16 * 128};

/// C = A x transposed B, all stored row by row. A is `rows` x `depth`, and B `columns` x `depth`.
/// `rows` is a multiple of 128 and at least 256 on Hopper. The others are multiples of 256. In FP8
/// Hopper needs `rows` to be a multiple of 256, and `depth` one of 512.
/// To our kernels `columns` counts 32-bit words, so in FP64 they use only the first half of B.
struct Shape {
  int rows = 0;
  int columns = 0;
  int depth = 0;
};

/// A piece of the result, by its first element.
struct Tile {
  int row = 0;
  int column = 0;
  int rows = 0;  ///< 0 for an empty tile.
  int columns = 0;
  bool backwards = false;  ///< It is summed from the end of the depth to the start.
};

/// The first argument of each kernel. A worker is a block, or on Hopper a cluster of two. It stays
/// on its SM and takes one tile from each wave of the list.
struct Product {
  const void* a = nullptr;
  const void* b = nullptr;
  Shape shape;
  int row_bytes = 0;  ///< Of A and of B.
  const Tile* tiles = nullptr;
  int tile_count = 0;
  const int* workers = nullptr;  ///< Hopper: the number of the worker that each cluster is.
  int rotation = 0;  ///< Each worker takes the tiles of the worker that is this many further on.
};

/// The second argument of a kernel says what becomes of the sums. This one stores them, rounded to
/// the type of the inputs.
struct RoundedOutput {
  void* c = nullptr;
};

/// The third argument of Hopper's kernel: a CUtensorMap for each thing that it copies.
struct CopyMaps {
  struct alignas(128) Map {
    std::uint64_t opaque[16];
  };
  Map a, short_a, b, narrow_b, c;
};

/// The bytes of each row that Hopper's kernel copies at once, and the rows that a warp stores.
inline constexpr int kHopperRowBytes = 128;
inline constexpr int kHopperStoreRows = 16;

/// A kernel with what its launch needs. Host code launches it, so that .cu files stay small.
struct Kernel {
  const void* entry = nullptr;
  int threads = 0;
  int shared_bytes = 0;
  Element element = Element::fp16;  ///< Of a product's inputs.
  Tiling tiling;
};

}  // namespace warpgauge::gemm
