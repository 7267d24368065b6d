#pragma once

#include <vector>

#include "suites/tensor/gemm/product.hpp"

namespace warpgauge::gemm {

/// Who computes the tiles.
struct Workers {
  int count = 0;
  int tile_rows = 0;
  bool have_narrow_tiles = false;
};

/// Covers the result with tiles, in the order in which they are computed. Each `workers.count`
/// tiles of the list are a wave, which runs at the same time.
std::vector<Tile> tile_order(const Shape& shape, const Workers& workers);

}  // namespace warpgauge::gemm
