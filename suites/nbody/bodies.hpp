// The nbody suite's input, and the accelerations that it must give.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace warpgauge::nbody_suite {

struct alignas(16) Body {
  float x, y, z, mass;
};

/// Added to every squared distance. A body then pulls on itself with a force of exactly zero, so
/// no loop needs to leave that pair out.
inline constexpr float kSofteningSquared = 1e-4F;

/// The most that an acceleration may be off, in billionths of the sum of its terms' sizes. Summing
/// a few hundred thousand terms in FP32 costs up to a fifth of it.
inline constexpr std::int64_t kToleratedErrorPpb = 100'000;

/// Scattered through a cube, with unequal masses, so that a variant that swaps the two bodies of a
/// pair gets a wrong answer.
std::vector<Body> random_bodies(std::uint64_t seed, std::size_t count);

/// The accelerations of a sample of the bodies, in FP64.
class Reference {
 public:
  explicit Reference(std::span<const Body> bodies);

  /// `found` holds every body's x, then every y, then every z, as all variants write them.
  /// Returns the worst error in the sample. Throws WrongAnswer, naming `label`, if that is more
  /// than is tolerated, or if any body at all has no finite acceleration.
  [[nodiscard]] std::int64_t checked_error_ppb(const std::string& label,
                                               std::span<const float> found) const;

 private:
  struct Expected {
    std::size_t body = 0;
    std::array<double, 3> acceleration{};
    /// Errors are measured against this: near the centre the terms cancel, but their errors do not.
    double sum_of_sizes = 0;
  };

  static Expected expected_of(std::span<const Body> bodies, std::size_t body);

  std::vector<Expected> sample_;
};

}  // namespace warpgauge::nbody_suite
