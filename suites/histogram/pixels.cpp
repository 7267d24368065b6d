#include "suites/histogram/pixels.hpp"

#include "kit/program/failures.hpp"

namespace warpgauge::histogram_suite {

std::vector<std::uint64_t> random_pixels(std::uint64_t seed, std::size_t pixels,
                                         std::size_t values) {
  std::vector<std::uint64_t> words(pixels / 8);
  for (std::size_t index = 0; index < words.size(); ++index)
    words[index] = eight_pixels(seed, index, values);
  return words;
}

Reference::Reference(std::uint64_t seed, std::size_t pixels) {
  std::uint32_t* counts = of_all_values_.data();
#pragma omp parallel for reduction(+ : counts[:kBins])
  for (std::size_t index = 0; index < pixels / 8; ++index) {
    const std::uint64_t word = eight_pixels(seed, index, kBins);
#pragma GCC unroll 8
    for (int byte = 0; byte < 8; ++byte) ++counts[word >> (8 * byte) & 0xffU];
  }
}

Bins Reference::bins(std::size_t values) const {
  Bins folded{};
  for (std::size_t bin = 0; bin < kBins; ++bin) folded[bin % values] += of_all_values_[bin];
  return folded;
}

void Reference::require_match(const std::string& label, std::size_t values,
                              std::span<const std::uint32_t> found) const {
  const Bins expected = bins(values);
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    if (found[bin] == expected[bin]) continue;
    throw WrongAnswer{label + " counted " + std::to_string(found[bin]) + " pixels in bin " +
                      std::to_string(bin) + " in place of " + std::to_string(expected[bin])};
  }
}

}  // namespace warpgauge::histogram_suite
