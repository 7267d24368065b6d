#include <iostream>
#include <memory>

#include "cli/warpgauge/commands.hpp"
#include "cli/warpgauge/inputs.hpp"
#include "report/health_view.hpp"
#include "report/json_output.hpp"
#include "report/run_report.hpp"
#include "report/verdict_view.hpp"
#include "site/site.hpp"

namespace warpgauge::cli {
namespace {

struct ReportFlags {
  std::string file;
  std::optional<std::string> format, results;
  bool json = false;
  bool identify = false;
};

std::string report_in(const std::string& format, const Results& run, const ReportFlags& flags) {
  if (format == "csv") return report_csv(run);
  if (format == "json") return report_json(run);
  const Assessment assessment = assess_for_report(run, flags.results);
  const std::optional<NodeFacts> identity =
      flags.identify ? read_node_facts(flags.file, run.id) : std::nullopt;
  if (flags.identify && !identity) warn_of_missing_identity(flags.file);
  Document document = assessment_document(assessment, identity);
  if (format == "html") {
    add_health(document, run);
    return site::run_page(run, document, name_of(assessment.verdict));
  }
  append(document, report_document(run));
  return format == "markdown" ? document_markdown(document) : document_text(document);
}

Exit print_report(const ReportFlags& flags) {
  const std::string format = chosen_format(flags.format, flags.json);
  std::cout << report_in(format, read_valid_run(flags.file), flags);
  return Exit::fine;
}

}  // namespace

Command report_command() {
  const auto flags = std::make_shared<ReportFlags>();
  return {.name = "report",
          .summary = "Show a run's verdict, figures, sweeps and distributions",
          .details = "The run is validated first, so its .raw.txt log must lie beside it.",
          .example = "warpgauge report h100.json --format markdown",
          .parameters = {{"FILE", "The results file", &flags->file, true},
                         {"--format",
                          "The form of the report; text by default",
                          &flags->format,
                          false,
                          {"text", "markdown", "csv", "html", "json"}},
                         results_parameter(&flags->results),
                         identify_parameter(&flags->identify),
                         {"--json", "The same as --format json", &flags->json}},
          .run = [flags] { return print_report(*flags); }};
}

}  // namespace warpgauge::cli
