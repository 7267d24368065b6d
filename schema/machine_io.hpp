// JSON for the records that describe a machine, outside a log or results.
#pragma once

#include <string>

#include "schema/json.hpp"
#include "schema/log.hpp"

namespace warpgauge {

Json to_json(const Gpu& gpu);
Json to_json(const Host& host);
Json to_json(const Build& build);
Json to_json(const Conditions& conditions);

// Each throws FormatError at `place`.
Gpu gpu_from(const Json& object, const std::string& place);
Conditions conditions_from(const Json& object, const std::string& place);

}  // namespace warpgauge
