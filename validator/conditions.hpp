#pragma once

#include <string>

#include "kit/spec/spec.hpp"

namespace warpgauge {

/// The warnings that one set of readings deserves, each with its evidence. They are never errors:
/// a healthy machine can show any of them.
Findings condition_warnings(const Conditions& conditions, const Host& host,
                            const std::string& place);

/// A suite's conditions without the power cap, if that suite is meant to reach it and the card has
/// its default limit. The reading before any suite loses it too, as the last suite's may linger.
SuiteConditions without_expected_throttling(SuiteConditions conditions, const Telemetry& telemetry,
                                            const SuiteSpec& suite, const std::optional<Gpu>& gpu);

}  // namespace warpgauge
