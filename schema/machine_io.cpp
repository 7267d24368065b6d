#include "schema/machine_io.hpp"

#include "schema/fields.hpp"

namespace warpgauge {

using mapping::Writer;

Json to_json(const Gpu& gpu) {
  return Writer::json_of(gpu);
}
Json to_json(const Host& host) {
  return Writer::json_of(host);
}
Json to_json(const Build& build) {
  return Writer::json_of(build);
}
Json to_json(const Conditions& conditions) {
  return Writer::json_of(conditions);
}

Gpu gpu_from(const Json& object, const std::string& place) {
  Gpu gpu;
  mapping::read(object, mapping::Path{place}, gpu);
  return gpu;
}

Conditions conditions_from(const Json& object, const std::string& place) {
  Conditions conditions;
  mapping::read(object, mapping::Path{place}, conditions);
  return conditions;
}

}  // namespace warpgauge
