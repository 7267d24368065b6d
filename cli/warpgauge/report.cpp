#include <iostream>
#include <map>
#include <memory>

#include "cli/warpgauge/commands.hpp"
#include "cli/warpgauge/inputs.hpp"
#include "report/json_output.hpp"
#include "report/run_report.hpp"
#include "site/site.hpp"
#include "support/error.hpp"

namespace warpgauge::cli {
namespace {

struct Flags {
  std::string file;
  std::optional<std::string> format;
  bool json = false;
};

using Writer = std::string (*)(const Results&);

const std::map<std::string, Writer>& writers() {
  static const std::map<std::string, Writer> by_format{
      {"text", report_text},
      {"markdown", report_markdown},
      {"csv", report_csv},
      {"html", [](const Results& results) { return site::run_page(results, {}, ""); }},
      {"json", report_json},
  };
  return by_format;
}

Exit print_report(const Flags& flags) {
  const std::string format = flags.format.value_or(flags.json ? "json" : "text");
  if (flags.json && format != "json") throw UsageError{"give --json or --format, not both"};
  std::cout << writers().at(format)(read_valid_run(flags.file));
  return Exit::fine;
}

}  // namespace

Command report_command() {
  const auto flags = std::make_shared<Flags>();
  std::vector<std::string> formats;
  for (const auto& [format, writer] : writers()) formats.push_back(format);
  return {.name = "report",
          .summary = "Show a run's figures, sweeps and distributions",
          .details = "The run is validated first, so its .raw.txt log must lie beside it.",
          .example = "warpgauge report h100.json --format markdown",
          .parameters = {{"FILE", "The results file", &flags->file, true},
                         {"--format", "The form of the report; text by default", &flags->format,
                          false, formats},
                         {"--json", "The same as --format json", &flags->json}},
          .run = [flags] { return print_report(*flags); }};
}

}  // namespace warpgauge::cli
