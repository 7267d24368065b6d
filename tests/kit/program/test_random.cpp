#include <doctest/doctest.h>

#include <array>
#include <cmath>
#include <functional>
#include <set>

#include "kit/program/random.hpp"
#include "kit/spec/workload.hpp"

using namespace warpgauge;

namespace {

using Sequence = std::function<std::uint64_t(std::uint64_t index)>;

/// The entropy in bits of the most predictable of the eight bytes of a word.
double least_byte_entropy(const Sequence& word_at) {
  constexpr int kWords = 1 << 14;
  double least = 8;
  for (unsigned shift = 0; shift < 64; shift += 8) {
    std::array<int, 256> counts{};
    for (int index = 0; index < kWords; ++index) ++counts.at(word_at(index) >> shift & 0xffU);
    double entropy = 0;
    for (const double count : counts) {
      if (count > 0) entropy -= count / kWords * std::log2(count / kWords);
    }
    least = std::min(least, entropy);
  }
  return least;
}

/// A GPU compresses memory by storing words, or their differences from their neighbours, in fewer
/// bits. That gains nothing if every byte of either takes all its values equally often.
bool compresses(const Sequence& word_at) {
  const auto difference = [&](std::uint64_t index) { return word_at(index + 1) - word_at(index); };
  const auto changed_bits = [&](std::uint64_t index) {
    return word_at(index + 1) ^ word_at(index);
  };
  return least_byte_entropy(word_at) < 7.95 || least_byte_entropy(difference) < 7.95 ||
         least_byte_entropy(changed_bits) < 7.95;
}

}  // namespace

TEST_CASE("input data does not compress, as a counter would") {
  CHECK_FALSE(compresses([](std::uint64_t index) { return random_bits(kSeed, index); }));
  CHECK(compresses([](std::uint64_t index) { return index; }));
  CHECK(compresses([](std::uint64_t index) { return index * 0x9e3779b97f4a7c15ULL; }));
  CHECK(compresses([](std::uint64_t index) { return random_bits(kSeed, index) >> 1U; }));
}

TEST_CASE("every bit of a seed gives another sequence") {
  std::set<std::uint64_t> words;
  for (std::uint64_t index = 0; index < 100; ++index) {
    words.insert(random_bits(kSeed, index));
    for (unsigned bit = 0; bit < 64; ++bit) words.insert(random_bits(kSeed ^ 1ULL << bit, index));
  }
  CHECK(words.size() == 65 * 100);
}

TEST_CASE("the data of the published workloads is that of release 1") {
  CHECK(random_bits(kSeed, 0) == 0xf860ff2c9cf0db3dULL);
  CHECK(random_bits(kSeed + 1, 12345) == 0x7b390167eb0be41fULL);
  CHECK(random_bits(kSeed + 1000, 7) == 0xa032bb188d0991acULL);
}
