#include <doctest/doctest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "kit/gemm/cublaslt_abi.hpp"
#include "kit/gemm/cublaslt_search.hpp"
#include "kit/gemm/family.hpp"
#include "kit/gemm/neighbours.hpp"
#include "kit/gemm/tile_order.hpp"

#if __has_include(<cublasLt.h>)
#include <cublasLt.h>
#endif

using namespace warpgauge::gemm;

namespace {

bool covers_once(const std::vector<Tile>& tiles, const Shape& shape) {
  constexpr int kRows = 64, kColumns = 16;
  const int across = shape.columns / kColumns;
  std::vector<int> times(shape.rows / kRows * across);
  for (const Tile& tile : tiles) {
    if (tile.row + tile.rows > shape.rows || tile.column + tile.columns > shape.columns)
      return false;
    for (int row = tile.row; row < tile.row + tile.rows; row += kRows) {
      for (int column = tile.column; column < tile.column + tile.columns; column += kColumns)
        ++times.at(row / kRows * across + column / kColumns);
    }
  }
  return std::ranges::count(times, 1) == std::ssize(times);
}

/// As the timed products have it.
Tiling timed(Tiling tiling) {
  tiling.has_narrow_tiles = tiling.tall_rows >= kHopperFp8Tiling.tall_rows;
  tiling.rests_spare_sms = true;
  return tiling;
}

/// The share of the time in which the average one of all workers has work.
double busy_share(const Shape& shape, const Tiling& tiling, int workers) {
  const TileOrder order = order_tiles(shape, tiling, workers);
  std::vector<double> areas(order.workers);
  for (std::size_t index = 0; index < order.tiles.size(); ++index)
    areas[index % order.workers] += order.tiles[index].rows * order.tiles[index].columns;
  return 1.0 * shape.rows * shape.columns / workers / std::ranges::max(areas);
}

}  // namespace

TEST_CASE("tiles cover each result once, however many SMs there are") {
  for (const Shape& shape : {Shape{8192, 8192}, Shape{4096, 4096}, Shape{2048, 2048},
                             Shape{1280, 3840}, Shape{25344, 2048}, Shape{768, 512}}) {
    for (const Tiling& tiling : {kHopperTiling, timed(kHopperTiling), timed(kHopperFp8Tiling),
                                 kAsyncTiling, timed(kAsyncTiling), kPlainTiling}) {
      for (const int most : {1, 7, 16, 30, 39, 57, 66, 108, 132}) {
        INFO(shape.rows, " rows in tiles of ", tiling.tall_rows, " on ", most, " workers");
        const auto [tiles, workers] = order_tiles(shape, tiling, most);
        CHECK(covers_once(tiles, shape));
        CHECK(workers <= most);
        // Hopper's kernels stop fetching at their first empty tile.
        CHECK(std::all_of(tiles.begin(), tiles.end() - workers,
                          [](const Tile& tile) { return tile.rows > 0; }));
      }
    }
  }
}

TEST_CASE("no SM of an H100 idles for long at the end of a product") {
  CHECK(busy_share({8192, 8192}, timed(kHopperTiling), 66) > 0.99);
  CHECK(busy_share({8192, 8192}, timed(kHopperFp8Tiling), 66) > 0.99);
  CHECK(busy_share({8192, 8192}, timed(kHopperTiling), 57) > 0.99);
  CHECK(busy_share({25344, 2048}, kHopperTiling, 66) == 1);
}

TEST_CASE("a product that tests the SMs keeps all of them busy, whatever their number") {
  for (int sms = 2; sms <= 188; sms += 3) {
    INFO(sms, " SMs");
    const Shape of_burn{sms * 128, 2048};
    CHECK(order_tiles(of_burn, kAsyncTiling, sms).workers == sms);
    CHECK(busy_share(of_burn, kAsyncTiling, sms) == 1);
  }
}

TEST_CASE("the trial's shape has tiles of every size") {
  std::set<std::pair<int, int>> sizes;
  for (const Tile& tile : order_tiles({1280, 3840}, timed(kHopperTiling), 66).tiles)
    sizes.emplace(tile.rows, tile.columns);
  CHECK(sizes.contains({384, 240}));
  CHECK(sizes.contains({256, 240}));
}

TEST_CASE("neighbouring workers get tiles of the same rows") {
  const std::vector<Tile> tiles = order_tiles({8192, 8192}, timed(kHopperTiling), 66).tiles;
  CHECK(std::ranges::is_sorted(tiles.begin(), tiles.begin() + 66, {}, &Tile::row));
}

TEST_CASE("clusters are numbered GPC by GPC") {
  // Made up: one GPC has the SMs 0, 1, 4, 5, 8 and 9, and another 2, 3, 6 and 7.
  const std::vector<std::uint32_t> product{0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  CHECK(number_by_gpc(product, {0, 4, 1, 2, 6, 3, 9, 5, 8}, 3) == std::vector{0, 3, 1, 4, 2});
  // A slice of a GPU that has no room for large clusters.
  CHECK(number_by_gpc(product, {}, 3) == std::vector{0, 1, 2, 3, 4});
}

TEST_CASE("a build for older GPUs falls back on the newest product that it holds") {
  CHECK(portable_family(Family::ada, 80) == Family::ampere);
  CHECK(portable_family(Family::ampere, 75) == Family::turing);
  CHECK(portable_family(Family::turing, 70) == Family::volta);
  CHECK(portable_family(Family::ampere, 60) == Family::fp32);
  CHECK(portable_family(Family::fp32, 75) == Family::fp32);
}

TEST_CASE("cuBLASLt is found where pip puts it, the build's own version first") {
  std::string folder = std::filesystem::temp_directory_path() / "my [venv] XXXXXX";
  REQUIRE(::mkdtemp(folder.data()) != nullptr);
  const std::string nvidia = folder + "/lib/python3.12/site-packages/nvidia/";
  const std::string old = nvidia + "cublas/lib/libcublasLt.so.12";
  const std::string current = nvidia + "cu13/lib/libcublasLt.so.13";
  for (const std::filesystem::path file : {old, current}) {
    std::filesystem::create_directories(file.parent_path());
    std::ofstream{file} << "made up";
  }
  ::unsetenv(kCublasLtVariable);
  ::setenv("PATH", (folder + "/bin").c_str(), 1);
  const std::vector<std::string> files = cublaslt_files(13);
  CHECK(files.front() == "libcublasLt.so.13");
  CHECK(std::ranges::find(files, current) < std::ranges::find(files, "libcublasLt.so.12"));
  CHECK(std::ranges::count(files, old) == 1);

  ::setenv(kCublasLtVariable, old.c_str(), 1);
  CHECK(cublaslt_files(13) == std::vector{old});
  std::filesystem::remove_all(folder);
}

#if __has_include(<cublasLt.h>)
TEST_CASE("our declarations of cuBLASLt agree with its header") {
  using namespace cublaslt;
  const std::vector<std::pair<int, int>> pairs {
    {kSuccess, CUBLAS_STATUS_SUCCESS}, {kTransposed, CUBLAS_OP_T}, {kFp32, CUDA_R_32F},
        {kFp64, CUDA_R_64F}, {kFp16, CUDA_R_16F}, {kInt8, CUDA_R_8I}, {kInt32, CUDA_R_32I},
        {kBf16, CUDA_R_16BF}, {kFp8, CUDA_R_8F_E4M3}, {kSumFp32, CUBLAS_COMPUTE_32F},
        {kSumFp64, CUBLAS_COMPUTE_64F}, {kSumInt32, CUBLAS_COMPUTE_32I},
        {kSumTf32, CUBLAS_COMPUTE_32F_FAST_TF32}, {kTransposeA, CUBLASLT_MATMUL_DESC_TRANSA},
        {kScalesOfA, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER},
        {kScalesOfB, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER},
        {kMostWorkspaceBytes, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES},
        {kAllowedReductions, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK},
        {kReduceInComputeType, CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE},
#if CUBLAS_VERSION >= 120800
        {kFp4, CUDA_R_4F_E2M1}, {kScaleModeOfA, CUBLASLT_MATMUL_DESC_A_SCALE_MODE},
        {kScaleModeOfB, CUBLASLT_MATMUL_DESC_B_SCALE_MODE},
        {kFp8ScaleFor16, CUBLASLT_MATMUL_MATRIX_SCALE_VEC16_UE4M3},
#endif
  };
  for (const auto& pair : pairs) CHECK(pair.first == pair.second);
  CHECK(sizeof(Candidate) == sizeof(cublasLtMatmulHeuristicResult_t));
  CHECK(offsetof(Candidate, status) == offsetof(cublasLtMatmulHeuristicResult_t, state));
}
#endif
