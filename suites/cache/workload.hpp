#pragma once

#include "kit/spec/spec.hpp"

namespace warpgauge::cache_suite {

Workload workload(const std::optional<Device>& device, const Options& options);

}  // namespace warpgauge::cache_suite
