#include "kit/program/memory_room.hpp"

#include <fmt/format.h>

#include "kit/program/failures.hpp"
#include "kit/spec/workload.hpp"

namespace warpgauge {

void require_room_past_l2(const Device& device, std::int64_t needed_bytes) {
  constexpr std::int64_t kLeastContextBytes = 64 * kMiB;
  if (needed_bytes + kLeastContextBytes <= device.memory_bytes) return;
  throw Unsupported{fmt::format(
      "it needs {} MiB, to stay clear of an L2 of {} MiB, and this GPU has only {} MiB in all. A "
      "small virtual GPU reports the whole card's L2; measure on a larger share of the card",
      needed_bytes / kMiB, device.l2_bytes / kMiB, device.memory_bytes / kMiB)};
}

}  // namespace warpgauge
