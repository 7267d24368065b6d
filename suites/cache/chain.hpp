#pragma once

#include <cstdint>

#include "kit/program/random.hpp"
#include "suites/cache/layout.hpp"

namespace warpgauge::cache_suite {

/// A random order of the numbers below `links`, in which a chase visits each once and then starts
/// again. It is computed, as a table of it would take room in the very caches that are measured.
struct Chain {
  Chain(std::uint32_t link_count, std::uint64_t seed)
      : links(link_count), key_(static_cast<std::uint32_t>(random_bits(seed, link_count))) {
    while (std::uint64_t{1} << bits_ < links) ++bits_;
  }

  /// Where the chase is after this many steps.
  [[nodiscard]] WARPGAUGE_ANYWHERE std::uint32_t link_at(std::uint32_t step) const {
    // Multiplying by an odd number, and XOR with the upper half, each map the numbers of `bits_`
    // bits one to one. So does repeating them until the result is below `links` again.
    const std::uint32_t mask = (1U << bits_) - 1;
    const std::uint32_t half = bits_ / 2;
    std::uint32_t link = step % links;
    do {
      for (int round = 0; round < 4; ++round) {
        link = (link * (0x9e3779b1U >> round | 1U) + (key_ >> round)) & mask;
        link ^= link >> half;
      }
    } while (link >= links);
    return link;
  }

  std::uint32_t links;

 private:
  std::uint32_t key_;
  std::uint32_t bits_ = 2;
};

}  // namespace warpgauge::cache_suite
