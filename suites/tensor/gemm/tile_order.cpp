#include "suites/tensor/gemm/tile_order.hpp"

#include <algorithm>

namespace warpgauge::gemm {
namespace {

constexpr int kBandRows = 2048;
/// A strip of nine wide tiles can be cut into sixteen narrow ones.
constexpr int kStripColumns = 9 * kTileColumns;
constexpr int kNarrowTilesInStrip = kStripColumns / kNarrowColumns;
static_assert(kStripColumns % kNarrowColumns == 0);

/// Goes through bands of rows, column by column, and turns round at the end of each band. A wave
/// then covers a square, which needs the fewest rows of A and B from memory.
std::vector<Tile> in_bands(const Shape& shape, int tile_rows) {
  std::vector<Tile> tiles;
  for (int top = 0; top < shape.rows; top += kBandRows) {
    const bool leftwards = top / kBandRows % 2 == 1;
    for (int passed = 0; passed < shape.columns; passed += kTileColumns) {
      const int column = leftwards ? shape.columns - kTileColumns - passed : passed;
      for (int row = top; row < std::min(top + kBandRows, shape.rows); row += tile_rows)
        tiles.push_back({row, column});
    }
  }
  return tiles;
}

/// A last wave that is half full leaves half of the GPU idle. Cutting its tiles into narrow ones
/// gives work to all, and ends the wave after 9/16 of the time.
void narrow_last_wave(std::vector<Tile>& tiles, const Shape& shape, const Workers& workers) {
  const int in_last_wave = static_cast<int>(tiles.size()) % workers.count;
  const int strips = (in_last_wave * kTileColumns + kStripColumns - 1) / kStripColumns;
  const int top = shape.rows - strips * workers.tile_rows;
  if (strips * kNarrowTilesInStrip > workers.count || top < 0 || shape.columns < kStripColumns)
    return;
  const int left = std::min(tiles.back().column, shape.columns - kStripColumns);
  std::erase_if(tiles, [&](const Tile& tile) {
    return tile.row >= top && tile.column >= left && tile.column < left + kStripColumns;
  });
  for (int column = left; column < left + kStripColumns; column += kNarrowColumns) {
    for (int row = top; row < shape.rows; row += workers.tile_rows)
      tiles.push_back({row, column, /*narrow=*/true});
  }
}

}  // namespace

std::vector<Tile> tile_order(const Shape& shape, const Workers& workers) {
  std::vector<Tile> tiles = in_bands(shape, workers.tile_rows);
  if (workers.have_narrow_tiles) narrow_last_wave(tiles, shape, workers);
  // Each wave starts at the depth at which the one before it ended, which is still in L2.
  for (int index = 0; index < std::ssize(tiles); ++index)
    tiles[index].backwards = index / workers.count % 2 == 1;
  return tiles;
}

}  // namespace warpgauge::gemm
