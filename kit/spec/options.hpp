#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "schema/log.hpp"

namespace warpgauge {

/// One of a suite's own options: a word out of `choices`, or else a comma list of integers.
struct OptionSpec {
  std::string name;  ///< Without the dashes.
  std::string help;
  std::string fallback;  ///< The canonical value.
  std::int64_t least = 0;
  std::int64_t most = 0;
  std::vector<std::string> choices;
};

// Each throws UsageError.

/// Reads `--name value` and `--name=value`.
Options parse_options(const std::vector<OptionSpec>& known, const std::vector<std::string>& words);

void require_valid(const std::vector<OptionSpec>& known, const Options& options);

std::vector<std::int64_t> integers_of(const OptionSpec& option, const Options& options);
std::string choice_of(const OptionSpec& option, const Options& options);

}  // namespace warpgauge
