#include "suites/green-context/partition.hpp"

#include "hardware/architectures.hpp"

namespace warpgauge::green_context_suite {

std::int64_t fewest_sms(const Device& device) {
  return 2 * nearest_architecture(device).partition_step_sms;
}

// The driver rounds a request up to its step. With a step of 8, asking for 84 of 170 SMs would give
// 88, and two of those do not fit.
std::optional<std::int64_t> split_in_two(const Device& device, const Split& split) {
  const std::int64_t step = nearest_architecture(device).partition_step_sms;
  for (std::int64_t request = device.sm_count / 2 / step * step; request > 0; request -= step) {
    if (split(request) == 2) return request;
  }
  return std::nullopt;
}

}  // namespace warpgauge::green_context_suite
