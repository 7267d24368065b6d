#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace warpgauge::server {

// Both are drawn from the system's secure generator.
std::string random_hex(std::size_t digits);
std::string random_digits(std::size_t digits);

/// HMAC-SHA-256.
std::string hmac_hex(std::string_view key, std::string_view message);

}  // namespace warpgauge::server
