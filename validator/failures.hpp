#pragma once

#include <optional>
#include <string>

#include "schema/results.hpp"

namespace warpgauge {

/// What a suite's failure says of the GPU; empty if it did not fail. Logs of release 1 do not state
/// the kind, so there the reason has to tell. A wrong answer of a CPU variant counts as `other`.
std::optional<Failure> gpu_failure_of(const std::string& name, const SuiteResult& suite);

/// Whether the suite found that the GPU gave a wrong word or result.
bool has_wrong_output(const std::string& name, const SuiteResult& suite);

}  // namespace warpgauge
