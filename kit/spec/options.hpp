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

/// `check` gives this to the suites that have it. They then leave out what a verdict does not need,
/// and measure the rest in the same way, so their figures stay comparable.
inline const OptionSpec kScopeOption{
    .name = "scope",
    .help = "Measure all, or only what a verdict needs, as check does",
    .fallback = "all",
    .choices = {"all", "verdict"}};
inline constexpr const char* kVerdictScope = "verdict";

inline bool is_for_verdict_only(const Options& options) {
  const auto scope = options.find(kScopeOption.name);
  return scope != options.end() && scope->second == kVerdictScope;
}

/// Why such a suite lacks a figure.
inline constexpr const char* kLeftOutOfCheck = "check leaves it out; `warpgauge run` measures it";

// Each throws UsageError.

/// Reads `--name value` and `--name=value`.
Options parse_options(const std::vector<OptionSpec>& known, const std::vector<std::string>& words);

void require_valid(const std::vector<OptionSpec>& known, const Options& options);

std::vector<std::int64_t> integers_of(const OptionSpec& option, const Options& options);
std::string choice_of(const OptionSpec& option, const Options& options);

}  // namespace warpgauge
