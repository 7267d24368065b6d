#include "server/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "support/text.hpp"

namespace warpgauge::server {
namespace {

void log(spdlog::level::level_enum level, std::string_view message) {
  static spdlog::logger logger = [] {
    spdlog::logger made{"", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
    made.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  logger.log(level, spdlog::string_view_t{printable(message)});
}

}  // namespace

void log_info(std::string_view message) {
  log(spdlog::level::info, message);
}

void log_warning(std::string_view message) {
  log(spdlog::level::warn, message);
}

void log_error(std::string_view message) {
  log(spdlog::level::err, message);
}

}  // namespace warpgauge::server
