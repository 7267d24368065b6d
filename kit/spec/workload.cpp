#include "kit/spec/workload.hpp"

#include <algorithm>
#include <bit>

namespace warpgauge {

SampleKind kind_of(Timer timer) {
  if (timer == Timer::cycles) return SampleKind::cycles;
  return timer == Timer::none ? SampleKind::values : SampleKind::ns;
}

std::int64_t uncached_bytes(const Device& device, std::int64_t most_bytes) {
  const auto room = static_cast<std::uint64_t>(std::min(device.memory_bytes / 4, most_bytes));
  const auto past_cache = static_cast<std::uint64_t>(16 * device.l2_bytes);
  return static_cast<std::int64_t>(std::max(std::bit_floor(room), std::bit_ceil(past_cache)));
}

}  // namespace warpgauge
