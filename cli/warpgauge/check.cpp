#include "analysis/verdict.hpp"

#include <iostream>
#include <memory>

#include "cli/warpgauge/commands.hpp"
#include "cli/warpgauge/inputs.hpp"
#include "report/json_output.hpp"
#include "report/verdict_view.hpp"

namespace warpgauge::cli {
namespace {

struct Flags {
  std::string file;
  std::optional<std::string> results;
  bool json = false;
};

Exit check_run(const Flags& flags) {
  const Results run = read_valid_run(flags.file);
  const Assessment assessment = assess(run, results_directory(flags.results));
  print_warnings(assessment.warnings);
  std::cout << (flags.json ? assessment_json(assessment)
                           : document_text(assessment_document(assessment)));
  if (assessment.verdict == Verdict::inconclusive) return Exit::inconclusive;
  return assessment.verdict == Verdict::pass ? Exit::fine : Exit::failed;
}

}  // namespace

Command check_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "check",
      .summary = "Tell whether a GPU is as fast as the published runs of the same model",
      .details = "Works offline. Exit codes: 0 pass, 1 fail or invalid run, 3 inconclusive.",
      .example = "warpgauge check rented.json",
      .parameters = {{"FILE", "The results of the GPU in question", &flags->file, true},
                     {"--results", "The published runs; by default, those that came with warpgauge",
                      &flags->results},
                     {"--json", "Print the verdict as JSON", &flags->json}},
      .run = [flags] { return check_run(*flags); }};
}

}  // namespace warpgauge::cli
