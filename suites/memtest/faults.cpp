#include "suites/memtest/faults.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "suites/memtest/patterns.hpp"

namespace warpgauge::memtest_suite {
namespace {

constexpr std::size_t kMostWords = 16;
constexpr std::size_t kMostOfOtherKinds = 8;

std::int64_t logged(std::uint64_t value) {
  return static_cast<std::int64_t>(value);
}

std::span<const Mismatch> kept_of(const Tally& tally) {
  return {tally.kept, std::min(tally.offered, Tally::kKept)};
}

/// One record for each region in which the address pattern found the address of another word.
std::vector<Fault> same_memory(const Tallies& tallies, std::int64_t tested_bytes) {
  static_assert(kPatterns[0].content == Content::address && !kPatterns[0].inverted);
  std::vector<Fault> faults;
  for (const Tally& tally : tallies.front()) {
    for (const Mismatch& word : kept_of(tally)) {
      const std::uint64_t other = word.found & kOffsetMask;
      // Dead memory often reads as 0, which is also the address of the first word.
      if (other == 0 || word.found != address_word(other) || logged(other) >= tested_bytes)
        continue;
      faults.push_back({"same_memory",
                        {{"offset_bytes", logged(word.offset_bytes)}},
                        {{"other_offset_bytes", logged(other)}}});
      break;
    }
  }
  return faults;
}

std::vector<Fault> wrong_words(const Tallies& tallies) {
  std::map<std::int64_t, Params> seen_by_offset;
  for (std::size_t pattern = 0; pattern < tallies.size(); ++pattern) {
    for (const Tally& tally : tallies[pattern]) {
      for (const Mismatch& word : kept_of(tally)) {
        for (const unsigned first_byte : {0U, 4U}) {
          const auto expected = static_cast<std::uint32_t>(word.expected >> 8 * first_byte);
          const auto found = static_cast<std::uint32_t>(word.found >> 8 * first_byte);
          if (expected == found) continue;
          seen_by_offset.try_emplace(logged(word.offset_bytes + first_byte),
                                     Params{{"expected_bits", expected},
                                            {"flipped_bits", expected ^ found},
                                            {"pattern", logged(pattern)}});
        }
      }
    }
  }
  std::vector<Fault> faults;
  faults.reserve(seen_by_offset.size());
  for (const auto& [offset_bytes, seen] : seen_by_offset)
    faults.push_back({"wrong_word", {{"offset_bytes", offset_bytes}}, seen});
  return faults;
}

/// One record for each run of neighbouring regions that have wrong words.
std::vector<Fault> wrong_ranges(const Tallies& tallies) {
  std::vector<Tally> ranges;
  bool continues = false;
  for (std::size_t region = 0; region < tallies.front().size(); ++region) {
    const auto is_wrong = [&](const auto& pattern) { return pattern[region].wrong_words != 0; };
    const bool continued = std::exchange(continues, std::ranges::any_of(tallies, is_wrong));
    if (!continues) continue;
    Tally& range = continued ? ranges.back() : ranges.emplace_back();
    for (const std::vector<Tally>& pattern : tallies) {
      const Tally& tally = pattern[region];
      range.wrong_words += tally.wrong_words;
      range.first_offset_bytes = std::min(range.first_offset_bytes, tally.first_offset_bytes);
      range.last_offset_bytes = std::max(range.last_offset_bytes, tally.last_offset_bytes);
    }
  }
  std::vector<Fault> faults;
  faults.reserve(ranges.size());
  for (const Tally& range : ranges) {
    faults.push_back(
        {"wrong_range",
         {{"offset_bytes", logged(range.first_offset_bytes)}},
         {{"length_bytes", logged(range.last_offset_bytes + 8 - range.first_offset_bytes)},
          {"wrong_words", logged(range.wrong_words)}}});
  }
  return faults;
}

bool are_all_kept(const Tallies& tallies) {
  return std::ranges::all_of(tallies, [](const std::vector<Tally>& pattern) {
    return std::ranges::all_of(pattern,
                               [](const Tally& tally) { return tally.offered < Tally::kKept; });
  });
}

}  // namespace

Samples wrong_words_of(const Tallies& tallies) {
  Samples counts;
  for (const std::vector<Tally>& pattern : tallies) {
    std::int64_t& count = counts.emplace_back();
    for (const Tally& tally : pattern) count += logged(tally.wrong_words);
  }
  return counts;
}

std::vector<Fault> faults_of(const Tallies& tallies, std::int64_t tested_bytes) {
  std::vector<Fault> faults;
  const auto add = [&](std::vector<Fault> more, std::size_t most) {
    more.resize(std::min(more.size(), most));
    faults.insert(faults.end(), more.begin(), more.end());
  };
  const std::vector<Fault> words = wrong_words(tallies);
  add(same_memory(tallies, tested_bytes), kMostOfOtherKinds);
  add(words, kMostWords);
  if (words.size() > kMostWords || !are_all_kept(tallies))
    add(wrong_ranges(tallies), kMostOfOtherKinds);
  return faults;
}

}  // namespace warpgauge::memtest_suite
