#pragma once

#include <cstdint>

#include "schema/fingerprint.hpp"

namespace warpgauge {

/// For buffers that are sized by `uncached_bytes`. Throws Unsupported, with the true cause, if they
/// could not fit even when nothing else uses the GPU.
void require_room_past_l2(const Device& device, std::int64_t needed_bytes);

}  // namespace warpgauge
