// What kind of GPU a fingerprint describes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "schema/fingerprint.hpp"

namespace warpgauge {

/// The MIG profile, from NVML or else from the device's name; empty for a whole GPU.
std::optional<std::string> mig_profile_of(const Gpu& gpu);

/// Whether the power limit is under 95% of the card's default.
bool is_power_capped(const Gpu& gpu);

/// The size on the box, in the vendor's GB: ECC and the driver take up to a tenth of it.
std::int64_t nominal_memory_gb(const Device& device);

/// The GPU's permanent name in paths and URLs, such as `h100-80gb-hbm3-132sm-80gb`.
std::string slug_of(const Gpu& gpu);

}  // namespace warpgauge
