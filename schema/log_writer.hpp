#pragma once

#include <string>

#include "schema/log.hpp"

namespace warpgauge {

// One record, with its line end.
std::string log_line(const Build& build);
std::string log_line(const DeviceView& view);
std::string log_line(const Series& series);
std::string log_line(const Skip& skip);
std::string log_line(const Fault& fault);

std::string log_text(const Log& log);

}  // namespace warpgauge
