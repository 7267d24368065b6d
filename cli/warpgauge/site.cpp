#include "site/site.hpp"

#include <algorithm>
#include <iostream>
#include <memory>

#include "cli/warpgauge/commands.hpp"
#include "cli/warpgauge/inputs.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace warpgauge::cli {
namespace {

struct SiteFlags {
  std::optional<std::string> results, tables;
  std::string out;
  site::Addresses addresses;
};

/// Any other scheme, such as `javascript:`, could act on whoever follows the link. An empty address
/// counts as none, so that a script can pass a variable that is not set.
std::optional<std::string> checked_url(const std::string& flag,
                                       const std::optional<std::string>& url,
                                       const std::vector<std::string>& schemes) {
  if (!url || url->empty()) return std::nullopt;
  const auto starts_url = [text = lowercase(*url)](const std::string& scheme) {
    return text.starts_with(scheme) &&
           text.find_first_not_of("/?#", scheme.size()) == scheme.size();
  };
  if (std::ranges::any_of(schemes, starts_url) && url->find(' ') == std::string::npos &&
      printable(*url) == *url) {
    return url;
  }
  throw UsageError{flag + " needs an address without spaces that starts with " +
                   joined(schemes, " or ") + ", not \"" + printable(*url) + "\""};
}

site::Addresses checked(const site::Addresses& given) {
  return {checked_url("--project-url", given.project, {"https://", "http://"}),
          checked_url("--server-url", given.server, {"https://", "http://"}),
          checked_url("--join-url", given.join, {"https://", "http://", "mailto:"})};
}

Exit build(const SiteFlags& flags) {
  if (flags.out.empty()) throw UsageError{"--out needs the name of a folder"};
  const site::Built built = site::build_site(
      {results_directory(flags.results), flags.tables, flags.out}, checked(flags.addresses));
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
  const auto flags = std::make_shared<SiteFlags>();
  return {
      .name = "site",
      .summary = "Turn the published runs into a static website",
      .details = "Replaces benchmarks/ in the output folder, and prints the path of its home page.",
      .example = "warpgauge site --results results --out public",
      .parameters = {{"--results", "The folder of published runs", &flags->results},
                     {"--tables", "A folder of book tables to add", &flags->tables},
                     {"--out", "The folder to build in", &flags->out, true},
                     {"--project-url", "Where readers get the program", &flags->addresses.project},
                     {"--server-url", "The server that members submit runs to",
                      &flags->addresses.server},
                     {"--join-url", "Where readers become members: a page, or a mailto: address",
                      &flags->addresses.join}},
      .run = [flags] { return build(*flags); }};
}

}  // namespace warpgauge::cli
