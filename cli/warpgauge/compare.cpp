#include "analysis/compare.hpp"

#include <iostream>
#include <memory>

#include "cli/warpgauge/commands.hpp"
#include "cli/warpgauge/inputs.hpp"
#include "report/compare_view.hpp"
#include "report/json_output.hpp"

namespace warpgauge::cli {
namespace {

struct Flags {
  std::string a, b;
  bool points = false;
  bool json = false;
};

Exit compare_runs(const Flags& flags) {
  const Results a = read_valid_run(flags.a);
  const Comparison comparison = compare(a, read_valid_run(flags.b));
  std::cout << (flags.json ? comparison_json(comparison)
                           : document_text(comparison_document(comparison, flags.points)));
  return Exit::fine;
}

}  // namespace

Command compare_command() {
  const auto flags = std::make_shared<Flags>();
  return {.name = "compare",
          .summary = "Set two runs side by side, marking what differs by more than the noise",
          .example = "warpgauge compare before.json after.json",
          .parameters = {{"A", "The results to compare with", &flags->a, true},
                         {"B", "The results to compare; ratios are B over A", &flags->b, true},
                         {"--points", "Show each point of each sweep too", &flags->points},
                         {"--json", "Print the comparison as JSON", &flags->json}},
          .run = [flags] { return compare_runs(*flags); }};
}

}  // namespace warpgauge::cli
