#pragma once

#include <string_view>

#include "kit/spec/spec.hpp"

namespace warpgauge {

/// Holds the cycles in each series of this name against `median_ns`, the same launches' time on
/// the GPU's nanosecond clock. Together they give the SM's clock rate.
void cross_check_cycles(const Evidence& evidence, const Machine& machine, std::string_view name,
                        Findings& findings);

}  // namespace warpgauge
