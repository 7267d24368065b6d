#pragma once

#include <optional>
#include <string>

#include "server/clock.hpp"

namespace warpgauge::server {

/// The two agree unless the text is like 01/02/2027. Both are empty if it is no date.
struct DateReadings {
  std::optional<UnixTime> day_first;
  std::optional<UnixTime> month_first;
};

/// Reads an ISO time, or what a spreadsheet makes of one. A time without a zone is in UTC, and a
/// day without a time stands for its end.
DateReadings read_date(const std::string& text);

}  // namespace warpgauge::server
