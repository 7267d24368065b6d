#pragma once

#include "schema/finding.hpp"
#include "schema/fingerprint.hpp"

namespace warpgauge {

/// Holds a GPU with a well-known name against what that model is. A name that is not listed
/// passes: limits never come from here.
void check_known_gpu(const Gpu& gpu, Findings& findings);

}  // namespace warpgauge
