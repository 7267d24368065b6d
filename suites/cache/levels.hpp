// Finds the levels of the memory hierarchy in a curve of latency against footprint. Each level is
// a flat stretch of the curve. Every function throws NoValue if the curve does not show its level.
#pragma once

#include <cstdint>
#include <vector>

#include "schema/results.hpp"

namespace warpgauge::cache_suite {

/// No L1 is larger.
inline constexpr std::int64_t kLargestL1Bytes = std::int64_t{256} * 1024;

struct LatencyCurve {
  std::vector<Point> points;  ///< Cycles at each `footprint_bytes`, from small to large.
  /// What the driver says. It tells where to look for the levels, and is never a result.
  double reported_l2_bytes = 0;
};

// The point that stands for each level.
Point l1_level(const LatencyCurve& curve);
Point l2_level(const LatencyCurve& curve);  ///< The near part, where L2 has two.
Point far_l2_level(const LatencyCurve& curve);
Point dram_level(const LatencyCurve& curve);

// The largest footprint at which the curve has risen less than a sixth of the way from this
// level to the next.
double l1_size_bytes(const LatencyCurve& curve);
double l2_size_bytes(const LatencyCurve& curve);
double far_l2_size_bytes(const LatencyCurve& curve);

}  // namespace warpgauge::cache_suite
