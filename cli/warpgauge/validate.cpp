#include "validator/validate.hpp"

#include <algorithm>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/warpgauge/commands.hpp"
#include "cli/warpgauge/inputs.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace warpgauge::cli {
namespace {

namespace fs = std::filesystem;

struct ValidateFlags {
  std::vector<std::string> paths;
  bool json = false;
};

struct Checked {
  fs::path path;
  Validation validation;
};

/// One shape for any number of files: all findings together, each naming its file.
Json json_of(const std::vector<Checked>& runs, bool all_valid) {
  Json all{{"valid", all_valid},
           {"errors", Json::array()},
           {"warnings", Json::array()},
           {"files", Json::array()}};
  for (const auto& [path, validation] : runs) {
    Json one = to_json(validation);
    for (const char* kind : {"errors", "warnings"}) {
      for (Json& finding : one[kind]) {
        finding["file"] = path.string();
        all[kind].push_back(std::move(finding));
      }
    }
    all["files"].push_back({{"file", path.string()}, {"valid", validation.valid()}});
  }
  return all;
}

Exit validate_paths(const ValidateFlags& flags) {
  std::vector<Checked> runs;
  for (const fs::path& path : runs_in(flags.paths)) runs.push_back({path});
  parallel_for(runs.size(), [&runs](std::size_t index) {
    runs[index].validation = validate_file(runs[index].path);
    runs[index].validation.results.reset();
  });
  const bool all_valid =
      std::ranges::all_of(runs, [](const Checked& run) { return run.validation.valid(); });
  if (flags.json) {
    std::cout << pretty(json_of(runs, all_valid));
  } else {
    for (const auto& [path, validation] : runs) {
      std::cout << printable(path.string()) << (validation.valid() ? ": valid\n" : ": INVALID\n")
                << findings_text(validation);
    }
  }
  return all_valid ? Exit::fine : Exit::failed;
}

}  // namespace

Command validate_command() {
  const auto flags = std::make_shared<ValidateFlags>();
  return {.name = "validate",
          .summary = "Check results against their raw logs and the hardware's limits",
          .example = "warpgauge validate h100.json results/",
          .parameters = {{"PATH", "Results files, or folders of them", &flags->paths, true},
                         {"--json", "Print the findings as JSON", &flags->json}},
          .run = [flags] { return validate_paths(*flags); }};
}

}  // namespace warpgauge::cli
