#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "kit/spec/evidence.hpp"
#include "suites/cache/levels.hpp"

namespace warpgauge::cache_suite {
namespace {

/// Points within this share of each other lie on one level.
constexpr double kFlat = 0.08;
/// A level is at least this many times as slow as the one before.
constexpr double kStep = 1.25;
/// DRAM is nearer to the far part of L2: 1.3 times as slow on an H100.
constexpr double kStepFromFarL2 = 1.12;
/// The far part of L2 shows as at least this many points in a row on one level.
constexpr std::size_t kFewestFarPoints = 3;

using Points = std::vector<Point>;

double footprint_of(const Point& point) {
  return param(point.at, "footprint_bytes");
}

bool on_one_level(const Point& one, const Point& other) {
  return std::abs(one.value - other.value) <= kFlat * std::min(one.value, other.value);
}

Points points_between(const LatencyCurve& curve, double least_bytes, double most_bytes) {
  Points points = curve.points;
  std::erase_if(points, [&](const Point& point) {
    return footprint_of(point) < least_bytes || footprint_of(point) > most_bytes;
  });
  return points;
}

/// The point with the median latency, if it and at least half of the others lie on one level. So
/// one point that was disturbed changes nothing, and a slope is not taken for a level.
std::optional<Point> level_of(Points points) {
  if (points.size() < 2) return std::nullopt;
  std::ranges::stable_sort(points, {}, &Point::value);
  const Point& median = points[(points.size() - 1) / 2];
  const auto level = std::ranges::count_if(
      points, [&](const Point& point) { return on_one_level(point, median); });
  return 2 * level > std::ssize(points) ? std::optional{median} : std::nullopt;
}

std::optional<Point> find_far_l2(const LatencyCurve& curve) {
  const double least_cycles = l2_level(curve).value * kStep;
  const double most_cycles = dram_level(curve).value / kStepFromFarL2;
  // Each part is half of L2, so the far one serves footprints between a half and the whole.
  const Points points = points_between(curve, curve.reported_l2_bytes / 2, curve.reported_l2_bytes);
  Points longest;
  for (auto first = points.begin(); first != points.end(); ++first) {
    const auto end = std::find_if(first, points.end(), [&](const Point& point) {
      return point.value < least_cycles || point.value > most_cycles ||
             !on_one_level(point, *first);
    });
    if (end - first > std::ssize(longest)) longest.assign(first, end);
  }
  return longest.size() >= kFewestFarPoints ? level_of(longest) : std::nullopt;
}

/// Searches from the largest footprint down, as a disturbance can only make a point slower.
double size_bytes(const LatencyCurve& curve, const Point& level, const Point& next_level) {
  const double most_cycles = level.value + (next_level.value - level.value) / 6;
  const auto last = std::find_if(curve.points.rbegin(), curve.points.rend(),
                                 [&](const Point& point) { return point.value <= most_cycles; });
  return footprint_of(last == curve.points.rend() ? level : *last);
}

}  // namespace

Point l1_level(const LatencyCurve& curve) {
  constexpr double kSmallestL1Bytes = 24 * 1024;
  const std::optional<Point> level = level_of(points_between(curve, 0, kSmallestL1Bytes));
  if (!level || level->value * kStep > l2_level(curve).value)
    throw NoValue{"the latency curve shows no level below that of L2"};
  return *level;
}

Point l2_level(const LatencyCurve& curve) {
  // Past any L1, and well within the near half of L2. A GPU with a small L2 has a small L1 too.
  const double most_bytes = curve.reported_l2_bytes / 3;
  const double least_bytes = std::min(2.0 * kLargestL1Bytes, most_bytes / 2);
  const std::optional<Point> level = level_of(points_between(curve, least_bytes, most_bytes));
  if (!level) throw NoValue{"the latency curve is not flat between L1 and a third of L2"};
  return *level;
}

Point far_l2_level(const LatencyCurve& curve) {
  const std::optional<Point> level = find_far_l2(curve);
  if (!level) throw NoValue{"the latency curve shows no second level of L2, as on most GPUs"};
  return *level;
}

Point dram_level(const LatencyCurve& curve) {
  const std::optional<Point> level =
      level_of(points_between(curve, 2 * curve.reported_l2_bytes, HUGE_VAL));
  if (!level) throw NoValue{"the latency curve is not flat past twice the size of L2"};
  if (level->value < l2_level(curve).value * kStep)
    throw NoValue{"the latency curve shows no step past L2"};
  return *level;
}

double l1_size_bytes(const LatencyCurve& curve) {
  return size_bytes(curve, l1_level(curve), l2_level(curve));
}

double l2_size_bytes(const LatencyCurve& curve) {
  return size_bytes(curve, l2_level(curve), find_far_l2(curve).value_or(dram_level(curve)));
}

double far_l2_size_bytes(const LatencyCurve& curve) {
  return size_bytes(curve, far_l2_level(curve), dram_level(curve));
}

}  // namespace warpgauge::cache_suite
