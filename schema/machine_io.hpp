// JSON for the records that describe a machine, outside a log or results.
#pragma once

#include <string>

#include "schema/json.hpp"
#include "schema/node.hpp"

namespace warpgauge {

/// One line of the probe's list.
struct ProbedGpu {
  Gpu gpu;
  CardIdentity identity;
};

/// One answer of `warpgauge-probe --watch`.
struct GpuReading {
  Conditions conditions;
  Params channels;  ///< The channels of telemetry that `conditions` lacks.
  Params counters;  ///< As they stand. Only their rise is public.
  Params lifetime_counters;
};

Json to_json(const ProbedGpu& probed);
Json to_json(const GpuReading& reading);
Json to_json(const Gpu& gpu);
Json to_json(const Host& host);
Json to_json(const Build& build);

// Each throws FormatError at `place`.
Gpu gpu_from(const Json& object, const std::string& place);
ProbedGpu probed_gpu_from(const Json& object, const std::string& place);
GpuReading reading_from(const Json& object, const std::string& place);

}  // namespace warpgauge
