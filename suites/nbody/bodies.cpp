#include "suites/nbody/bodies.hpp"

#include <algorithm>
#include <cmath>

#include "kit/program/failures.hpp"
#include "kit/program/random.hpp"

namespace warpgauge::nbody_suite {
namespace {

constexpr std::size_t kSampledBodies = 256;

/// One body from each stretch, at a random place so that all lanes and tile positions come up.
/// The first and the last body, where loops go wrong, are always among them.
std::size_t sampled_body(std::size_t stretch, std::size_t stretches, std::size_t count) {
  if (stretch == 0) return 0;
  if (stretch == stretches - 1) return count - 1;
  return stretch * count / stretches + random_bits(1U << 24U, stretch) % (count / stretches);
}

}  // namespace

std::vector<Body> random_bodies(std::uint64_t seed, std::size_t count) {
  std::vector<Body> bodies(count);
  for (std::size_t body = 0; body < count; ++body) {
    const auto unit = [&](std::size_t field) { return random_unit(seed, 4 * body + field); };
    bodies[body] = {2 * unit(0) - 1, 2 * unit(1) - 1, 2 * unit(2) - 1, 0.5F + unit(3)};
  }
  return bodies;
}

Reference::Reference(std::span<const Body> bodies)
    : sample_(std::min(kSampledBodies, bodies.size())) {
#pragma omp parallel for
  for (std::size_t index = 0; index < sample_.size(); ++index)
    sample_[index] = expected_of(bodies, sampled_body(index, sample_.size(), bodies.size()));
}

Reference::Expected Reference::expected_of(std::span<const Body> bodies, std::size_t body) {
  Expected expected{body};
  const double x = bodies[body].x, y = bodies[body].y, z = bodies[body].z;
  for (const Body& source : bodies) {
    const std::array offset{source.x - x, source.y - y, source.z - z};
    const double squared = offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2];
    const double softened = squared + kSofteningSquared;
    const double scale = source.mass / (softened * std::sqrt(softened));
    for (std::size_t axis = 0; axis < 3; ++axis)
      expected.acceleration[axis] += scale * offset[axis];
    expected.sum_of_sizes += scale * std::sqrt(squared);
  }
  return expected;
}

std::int64_t Reference::checked_error_ppb(const std::string& label,
                                          std::span<const float> found) const {
  const std::size_t count = found.size() / 3;
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (std::isfinite(found[index])) continue;
    throw WrongAnswer{label + " gave body " + std::to_string(index % count) +
                      " no finite acceleration"};
  }
  double worst_ppb = 0;
  for (const Expected& expected : sample_) {
    const auto off = [&](std::size_t axis) {
      return found[axis * count + expected.body] - expected.acceleration[axis];
    };
    const double error_ppb = 1e9 * std::hypot(off(0), off(1), off(2)) / expected.sum_of_sizes;
    if (error_ppb > kToleratedErrorPpb) {
      throw WrongAnswer{label + " got the acceleration of body " + std::to_string(expected.body) +
                        " wrong by " + std::to_string(error_ppb / 1e7) + "%"};
    }
    worst_ppb = std::max(worst_ppb, error_ppb);
  }
  return std::llround(worst_ppb);
}

}  // namespace warpgauge::nbody_suite
