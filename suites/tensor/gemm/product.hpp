// What the host hands to the kernels that multiply matrices. Both compilers read this file.
#pragma once

#include <cstdint>

#include "suites/tensor/gemm/element.hpp"

namespace warpgauge::gemm {

/// A block of threads computes this much of the result at a time, in every kernel.
inline constexpr int kTileRows = 128;
inline constexpr int kTileColumns = 256;
/// Hopper's kernel also has a narrow tile, with which tile_order fills a last wave.
inline constexpr int kNarrowColumns = 144;

/// C = A x transposed B, all stored row by row. A is `rows` x `depth`, and B `columns` x `depth`.
/// Each size is a multiple of 256. Outside Hopper, `rows` may be any multiple of 128.
struct Shape {
  int rows = 0;
  int columns = 0;
  int depth = 0;
};

/// A piece of the result, by its first element.
struct Tile {
  int row = 0;
  int column = 0;
  bool narrow = false;
  bool backwards = false;  ///< It is summed from the end of the depth to the start.
};

/// The first argument of each kernel. A worker is a block, or on Hopper a cluster of two. It stays
/// on its SM and takes one tile from each wave of the list.
struct Product {
  const void* a = nullptr;
  const void* b = nullptr;
  Shape shape;
  const Tile* tiles = nullptr;
  int tile_count = 0;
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
  Map a, b, narrow_b, c;
};

/// On Hopper two blocks work together, one below the other.
inline constexpr int kClusterBlocks = 2;
/// The bytes of each row that Hopper's kernel copies at once, and the rows that a warp stores.
inline constexpr int kHopperRowBytes = 128;
inline constexpr int kHopperStoreRows = 16;

/// A kernel with what its launch needs. Host code launches it, so that .cu files stay small.
struct Kernel {
  const void* entry = nullptr;
  int threads = 0;
  int shared_bytes = 0;
};

}  // namespace warpgauge::gemm
