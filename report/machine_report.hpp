#pragma once

#include <string>

#include "hardware/limits.hpp"
#include "schema/fingerprint.hpp"

namespace warpgauge {

// What `warpgauge info` prints: a heading, then a line for each fact.
std::string gpu_text(const Gpu& gpu, const Limits& limits);
std::string host_text(const Host& host);

}  // namespace warpgauge
