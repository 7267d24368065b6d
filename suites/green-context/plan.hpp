#pragma once

#include <array>
#include <vector>

#include "kit/spec/spec.hpp"

namespace warpgauge::green_context_suite {

inline constexpr std::array kScenarios{"idle", "baseline", "priority", "green"};

std::vector<OptionSpec> option_specs();

/// Each series once for each cell of the matrix, with a coordinate for each option that lists
/// several values.
Workload workload(const std::optional<Device>& device, const Options& options);

/// The sines and cosines in one launch of the load that `work` describes.
double load_transcendentals(const Params& work);

}  // namespace warpgauge::green_context_suite
