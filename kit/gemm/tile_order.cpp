#include "kit/gemm/tile_order.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

namespace warpgauge::gemm {
namespace {

/// The fewest columns that wide tiles and narrow ones can both fill.
constexpr int kStripColumns = std::lcm(kTileColumns, kNarrowColumns);

/// The widths of the tiles of a row, of which the last `strips` are narrow.
std::vector<int> widths_of(int columns, int strips) {
  std::vector<int> widths((columns - strips * kStripColumns) / kTileColumns, kTileColumns);
  widths.insert(widths.end(), strips * kStripColumns / kNarrowColumns, kNarrowColumns);
  return widths;
}

/// Goes through bands of rows, column by column, and turns round at the end of each band. A wave
/// then covers a square, which needs the fewest rows of A and B from memory. A result that is no
/// wider than that square is gone through row by row.
void add_in_bands(std::vector<Tile>& tiles, int top, int bottom, int tile_rows, int band_rows,
                  const std::vector<int>& widths) {
  std::vector<Tile> across;
  int columns = 0;
  for (const int width : widths) {
    across.push_back({0, columns, tile_rows, width});
    columns += width;
  }
  band_rows = columns <= band_rows ? tile_rows : band_rows / tile_rows * tile_rows;
  if (!tiles.empty() && tiles.back().column > 0) std::ranges::reverse(across);
  for (; top < bottom; top += band_rows) {
    for (Tile tile : across) {
      for (tile.row = top; tile.row < std::min(top + band_rows, bottom); tile.row += tile_rows)
        tiles.push_back(tile);
    }
    std::ranges::reverse(across);
  }
}

/// A tile takes as long as its area, and a little longer for the rows of A and B that it reads.
int cost_of(const Tile& tile) {
  return tile.rows * tile.columns + 8 * (tile.rows + tile.columns);
}

/// Gives the largest tiles of each wave to the workers that have had the least to do. Returns the
/// cost of the busiest worker's tiles.
std::int64_t balance(std::vector<Tile>& tiles, int workers) {
  tiles.resize((tiles.size() + workers - 1) / workers * workers);
  std::vector<std::int64_t> costs(workers);
  std::vector<int> by_cost(workers);
  for (auto wave = tiles.begin(); wave != tiles.end(); wave += workers) {
    std::vector<Tile> by_size(wave, wave + workers);
    std::ranges::sort(by_size, {}, [](const Tile& tile) {
      return std::tuple{-cost_of(tile), tile.row, tile.column};
    });
    std::iota(by_cost.begin(), by_cost.end(), 0);
    std::ranges::stable_sort(by_cost, {}, [&costs](int worker) { return costs[worker]; });
    // Among the workers that get tiles of one size, neighbours get those of one row.
    for (int first = 0, end = 0; first < workers; first = end) {
      while (end < workers && cost_of(by_size[end]) == cost_of(by_size[first])) ++end;
      std::sort(by_cost.begin() + first, by_cost.begin() + end);
    }
    for (int place = 0; place < workers; ++place) {
      wave[by_cost[place]] = by_size[place];
      costs[by_cost[place]] += cost_of(by_size[place]);
    }
  }
  return std::ranges::max(costs);
}

}  // namespace

TileOrder order_tiles(const Shape& shape, const Tiling& tiling, int most_workers) {
  const int most_strips = tiling.has_narrow_tiles ? shape.columns / kStripColumns : 0;
  TileOrder best;
  std::int64_t least_cost = std::numeric_limits<std::int64_t>::max();
  for (int tall_end = shape.rows / tiling.tall_rows * tiling.tall_rows; tall_end >= 0;
       tall_end -= tiling.tall_rows) {
    if ((shape.rows - tall_end) % tiling.short_rows != 0) continue;
    for (int strips = 0; strips <= most_strips; ++strips) {
      const std::vector<int> widths = widths_of(shape.columns, strips);
      std::vector<Tile> tiles;
      add_in_bands(tiles, 0, tall_end, tiling.tall_rows, tiling.band_rows, widths);
      add_in_bands(tiles, tall_end, shape.rows, tiling.short_rows, tiling.band_rows, widths);
      const auto count = static_cast<int>(tiles.size());
      const int waves = (count + most_workers - 1) / most_workers;
      const int workers = tiling.rests_spare_sms ? (count + waves - 1) / waves : most_workers;
      if (const std::int64_t cost = balance(tiles, workers); cost < least_cost) {
        least_cost = cost;
        best = {std::move(tiles), workers};
      }
    }
    if (tiling.short_rows == tiling.tall_rows) break;
  }
  // Each wave starts at the depth at which the one before it ended, which is still in L2.
  for (int index = 0; index < std::ssize(best.tiles); ++index)
    best.tiles[index].backwards = index / best.workers % 2 == 1;
  return best;
}

}  // namespace warpgauge::gemm
