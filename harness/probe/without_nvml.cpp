// What a build without nvml.h has in place of NVML: all that only NVML knows stays unknown.
#include "harness/probe/nvml.hpp"
#include "harness/probe/unreachable.hpp"

namespace warpgauge {

Nvml::Nvml(const std::string&, const char*) {}

ProbedGpu Nvml::describe(Gpu gpu) const {
  return {std::move(gpu)};
}

GpuReading Nvml::read_conditions() const {
  return {};
}

GpuReading Nvml::read_health() const {
  return {};
}

DriverCount count_with_nvml(const char*) {
  return {};
}

}  // namespace warpgauge
