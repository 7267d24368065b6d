#include "site/site.hpp"

#include <iostream>
#include <memory>

#include "cli/warpgauge/commands.hpp"
#include "cli/warpgauge/inputs.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace warpgauge::cli {
namespace {

struct Flags {
  std::optional<std::string> results, tables;
  std::string out;
};

Exit build(const Flags& flags) {
  if (flags.out.empty()) throw UsageError{"--out needs the name of a folder"};
  const site::Built built =
      site::build_site({results_directory(flags.results), flags.tables, flags.out});
  print_warnings(built.warnings);
  for (const std::filesystem::path& path : built.left_out) {
    std::cerr << printable(path.string())
              << ": left out, as it repeats another run, was disturbed, or is no canonical run of "
                 "a sound GPU\n";
  }
  std::cerr << count_text(static_cast<std::int64_t>(built.runs), "run") << " of "
            << count_text(static_cast<std::int64_t>(built.gpus), "GPU") << '\n';
  std::cout << built.home_page.string() << '\n';
  return Exit::fine;
}

}  // namespace

Command site_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "site",
      .summary = "Turn the published runs into a static website",
      .details = "Replaces benchmarks/ in the output folder, and prints the path of its home page.",
      .example = "warpgauge site --results results --out public",
      .parameters = {{"--results", "The folder of published runs", &flags->results},
                     {"--tables", "A folder of book tables to add", &flags->tables},
                     {"--out", "The folder to build in", &flags->out, true}},
      .run = [flags] { return build(*flags); }};
}

}  // namespace warpgauge::cli
