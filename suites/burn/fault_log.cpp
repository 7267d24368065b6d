#include "suites/burn/fault_log.hpp"

#include "suites/burn/plan.hpp"

namespace warpgauge::burn_suite {

void FaultLog::blame_sms(std::span<const Tally> tallies) {
  count_without_blame(tallies);
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    const Tally& tally = tallies[index];
    const std::size_t sm = index % kMostSms;
    if (tally.wrong_results == 0 || !blamed_sms_.insert(sm).second) continue;
    Fault fault{kWrongResult,
                {{kSmAxis, static_cast<std::int64_t>(sm)}},
                {{"wrong_results", tally.wrong_results}}};
    if (tally.flipped_bits != 0) fault.seen["flipped_bits"] = tally.flipped_bits;
    if (tally.not_a_number != 0) fault.seen["not_a_number"] = 1;
    session_.fault(fault);
  }
}

bool FaultLog::names_a_new_sm(std::span<const Tally> tallies) const {
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    if (tallies[index].wrong_results > 0 && !blamed_sms_.contains(index % kMostSms)) return true;
  }
  return false;
}

void FaultLog::count_without_blame(std::span<const Tally> tallies) {
  for (const Tally& tally : tallies) count_ += tally.wrong_results;
}

void FaultLog::blame_word(std::int64_t offset_bytes, std::uint32_t flipped_bits) {
  if (blamed_offsets_.size() == kMostFaults || !blamed_offsets_.insert(offset_bytes).second) return;
  session_.fault({kWrongWord, {{"offset_bytes", offset_bytes}}, {{"flipped_bits", flipped_bits}}});
}

}  // namespace warpgauge::burn_suite
