#pragma once

#include <string>

#include "kit/spec/spec.hpp"

namespace warpgauge {

/// GB/s with their distribution. On a link that is shared with busy neighbours, only the fastest
/// samples show what it can do.
Derivation rate_with_distribution(const std::string& key);

/// The rate of pinned transfers in one direction, from the series named `key`, with all that a
/// verdict needs to judge the link by it.
MetricSpec link_rate(const std::string& key, std::string summary, std::string title);

}  // namespace warpgauge
