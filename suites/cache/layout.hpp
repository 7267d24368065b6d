// What the spec and the kernels must agree on.
#pragma once

namespace warpgauge::cache_suite {

inline constexpr int kLineBytes = 128;
/// Enough for one lap round a chain that fills the largest L1, 256 KiB.
inline constexpr int kChaseSteps = 2048;
inline constexpr int kSharedChainWords = 1024;

inline constexpr int kWarpThreads = 32;
inline constexpr int kMostWarps = 32;
/// A warp reads one tile at a time: four loads of 16 bytes by each of its threads.
inline constexpr int kTileLoads = 4;
inline constexpr int kTileBytes = kTileLoads * 16 * kWarpThreads;
/// What each SM reads over and over from shared memory or L1. It fits the smallest L1, 24 KiB.
inline constexpr int kSmTiles = 8;

}  // namespace warpgauge::cache_suite
