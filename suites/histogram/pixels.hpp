// The histogram suite's input, and what its bins must hold.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "kit/program/random.hpp"

namespace warpgauge::histogram_suite {

inline constexpr int kBins = 256;

/// Counts modulo 2^32, which is what CUB and NPP are fast at.
using Bins = std::array<std::uint32_t, kBins>;

/// Pixels 8 x `index` and up of an input with `values` distinct values, a power of two. Fewer
/// values keep the low bits of the same random bytes.
WARPGAUGE_ANYWHERE inline std::uint64_t eight_pixels(std::uint64_t seed, std::uint64_t index,
                                                     std::uint64_t values) {
  return random_bits(seed, index) & ((values - 1) * 0x0101010101010101ULL);
}

/// The first `pixels` of an input, eight to a word.
std::vector<std::uint64_t> random_pixels(std::uint64_t seed, std::size_t pixels,
                                         std::size_t values);

/// The right answers for the first `pixels` of an input, a multiple of 8. They are counted from
/// the seed, not from any buffer that a variant reads.
class Reference {
 public:
  Reference(std::uint64_t seed, std::size_t pixels);

  [[nodiscard]] Bins bins(std::size_t values) const;

  /// Throws WrongAnswer, naming `label` and the first wrong bin.
  void require_match(const std::string& label, std::size_t values,
                     std::span<const std::uint32_t> found) const;

 private:
  Bins of_all_values_{};
};

}  // namespace warpgauge::histogram_suite
