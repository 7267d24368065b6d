// Turns what the blocks of many launches reported into the records of the log.
#pragma once

#include <string>
#include <vector>

#include "schema/log.hpp"
#include "suites/arithmetic/layout.hpp"

namespace warpgauge::arithmetic_suite {

using Launch = std::vector<BlockReport>;

/// The median SM of each launch. A launch in which every block changed its SM is left out, as two
/// SMs' counters have different origins.
struct MedianSms {
  Samples cycles;
  Samples ns;
};
MedianSms median_sms(const std::vector<Launch>& launches);

/// The most SMs that any one launch ran on.
std::int64_t most_sms(const std::vector<Launch>& launches);

/// The cycles that each SM needed in at least three of four launches, in the order of the SMs'
/// numbers. An SM that was timed fewer than `fewest_launches` times is left out.
struct CyclesBySm {
  Samples sms;
  Samples cycles;
};
CyclesBySm cycles_by_sm(const std::vector<Launch>& launches, std::size_t fewest_launches);

/// One for each SM that gave a wrong value. `type` is "fp32", "fp64" or "fp16".
std::vector<Fault> faults_of(const std::vector<Launch>& launches, const std::string& type);

}  // namespace warpgauge::arithmetic_suite
