// What the memory test writes. Each word follows from its offset, so nothing needs to be kept.
#pragma once

#include <cstdint>

#include "kit/program/random.hpp"

namespace warpgauge::memtest_suite {

enum class Content { address, random, walking_bit };

struct Pattern {
  Content content;
  bool inverted = false;
  /// The seed of random words, or how far the walking bit has come.
  std::uint32_t variant = 0;
};

/// Each comes with its inverse, so every bit must hold a 0 six times and a 1 six times.
inline constexpr Pattern kPatterns[]{{Content::address},
                                     {Content::address, true},
                                     {Content::random, false, 1},
                                     {Content::random, true, 1},
                                     {Content::walking_bit, false, 0},
                                     {Content::walking_bit, true, 0},
                                     {Content::walking_bit, false, 1},
                                     {Content::walking_bit, true, 1},
                                     {Content::walking_bit, false, 2},
                                     {Content::walking_bit, true, 2},
                                     {Content::walking_bit, false, 3},
                                     {Content::walking_bit, true, 3}};
inline constexpr std::size_t kPatternCount = sizeof kPatterns / sizeof(Pattern);

inline constexpr std::uint64_t kOffsetMask = (1ULL << 42U) - 1;

/// The offset, with a checksum in the bits above it. So a word that came from another place tells
/// which, and cannot be mistaken for a word with a flipped bit.
WARPGAUGE_ANYWHERE inline std::uint64_t address_word(std::uint64_t offset_bytes) {
  return offset_bytes | (offset_bytes * 0x9e3779b97f4a7c15ULL & ~kOffsetMask);
}

/// The 64 bits that belong at `offset_bytes`.
template <Content kContent>
WARPGAUGE_ANYWHERE std::uint64_t word_at(const Pattern& pattern, std::uint64_t offset_bytes) {
  const std::uint64_t mask = pattern.inverted ? ~0ULL : 0;
  const std::uint64_t index = offset_bytes / 8;
  if (kContent == Content::address) return address_word(offset_bytes) ^ mask;
  if (kContent == Content::random) return random_bits(pattern.variant, index) ^ mask;
  return (0x1111111111111111ULL << (index + pattern.variant) % 4) ^ mask;
}

}  // namespace warpgauge::memtest_suite
