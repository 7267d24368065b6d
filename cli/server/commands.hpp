#pragma once

#include <string>

#include "cli/command.hpp"

namespace warpgauge::cli {

Command serve_command();
Command members_command();
Command review_command();

inline Parameter data_parameter(std::string* folder) {
  return {.name = "--data",
          .help = "The folder of the database and its key",
          .target = folder,
          .required = true,
          .environment = "WARPGAUGE_DATA"};
}

inline Parameter record_parameter(std::optional<std::string>* folder) {
  return {.name = "--results",
          .help = "The folder of published runs; by default, the one that came with this program",
          .target = folder,
          .environment = "WARPGAUGE_RESULTS"};
}

}  // namespace warpgauge::cli
