#pragma once

#include <vector>

#include "kit/gemm/product.hpp"

namespace warpgauge::gemm {

/// The tiles that cover a result, in the order in which they are computed. A wave is as many tiles
/// of the list as there are workers, and runs at the same time. The last is filled up with empty
/// tiles. Workers with neighbouring numbers get tiles of the same rows.
struct TileOrder {
  std::vector<Tile> tiles;
  int workers = 0;
};

/// Finds the mix of tall, short, wide and narrow tiles with which the workers finish soonest.
TileOrder order_tiles(const Shape& shape, const Tiling& tiling, int most_workers);

}  // namespace warpgauge::gemm
