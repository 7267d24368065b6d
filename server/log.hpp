// The server's log, on stderr. No caller passes it an address, a code, a token or a receipt.
#pragma once

#include <string_view>

namespace warpgauge::server {

void log_info(std::string_view message);
void log_warning(std::string_view message);
void log_error(std::string_view message);

}  // namespace warpgauge::server
