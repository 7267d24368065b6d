#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kit/spec/spec.hpp"

namespace warpgauge {

/// The suites that `--suite` names: "all", or a comma list of groups and suites. Each comes once,
/// in the usual order. One that is not in the default run comes only by its own name. Throws
/// UsageError.
std::vector<const SuiteSpec*> select_suites(std::string_view choice);

/// The options after `--`, which need `suites` to be just one. Throws UsageError.
Options select_options(const std::vector<const SuiteSpec*>& suites,
                       const std::vector<std::string>& words);

/// The suites, their groups and their options, for `--help`.
std::string suites_help();

}  // namespace warpgauge
