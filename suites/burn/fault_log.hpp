#pragma once

#include <set>
#include <span>
#include <utility>

#include "kit/program/session.hpp"
#include "suites/burn/checked_output.hpp"

namespace warpgauge::burn_suite {

/// Counts everything that was wrong, and logs each faulty SM and word when it is first found.
class FaultLog {
 public:
  explicit FaultLog(Session& session) : session_(session) {}

  /// `tallies` has kMostSms entries for each product.
  void blame_sms(std::span<const Tally> tallies);
  [[nodiscard]] bool names_a_new_sm(std::span<const Tally> tallies) const;

  /// For wrong results whose cause was found in memory.
  void count_without_blame(std::span<const Tally> tallies);
  void count_words(std::int64_t words) { count_ += words; }
  void blame_word(std::int64_t offset_bytes, std::uint32_t flipped_bits);

  /// The count since the last call.
  std::int64_t take_count() { return std::exchange(count_, 0); }

 private:
  Session& session_;
  std::set<std::size_t> blamed_sms_;
  std::set<std::int64_t> blamed_offsets_;
  std::int64_t count_ = 0;
};

}  // namespace warpgauge::burn_suite
