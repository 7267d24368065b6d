#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpgauge {

/// Seconds since 1970 in UTC.
using UnixTime = std::int64_t;

UnixTime now();

/// In UTC, by default as 2026-01-31T12:00:00Z.
std::string time_text(UnixTime time, const char* format = "%FT%TZ");

/// The seconds in a time as people type it: "90", "90s", "10 min", "1.5h", "1h30m".
std::optional<std::int64_t> parse_duration_s(std::string_view text);

}  // namespace warpgauge
