#include "validator/derive.hpp"

#include <iostream>
#include <memory>

#include "cli/warpgauge/commands.hpp"
#include "schema/finding.hpp"
#include "schema/log_reader.hpp"
#include "schema/results_io.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "validator/run_files.hpp"

namespace warpgauge::cli {
namespace {

namespace fs = std::filesystem;

struct DeriveFlags {
  std::string log;
  std::string out;
};

/// The credit in the results that are about to be replaced. Any other file is not ours to replace.
Credit credit_in(const fs::path& out) {
  if (!fs::exists(out) || fs::is_empty(out)) return {};
  try {
    return parse_credit(read_run_file(out), out.string());
  } catch (const FormatError& error) {
    throw Error{
        "--out would replace a file that is not readable as results; remove it or choose "
        "another name\n" +
        std::string{error.what()}};
  }
}

Exit derive_results(const DeriveFlags& flags) {
  const Log log = parse_log(read_run_file(flags.log), flags.log);
  write_file_atomically(flags.out, results_text(derive(log, credit_in(flags.out))));
  const fs::path expected_log = log_path_of(flags.out);
  if (!fs::exists(expected_log)) {
    std::cerr << "To validate these results, copy the log to " << printable(expected_log.string())
              << '\n';
  }
  return Exit::fine;
}

}  // namespace

Command derive_command() {
  const auto flags = std::make_shared<DeriveFlags>();
  return {.name = "derive",
          .summary = "Compute the results of a raw log, valid or not",
          .details = "If --out holds results already, their submitter and platform are kept.",
          .example = "warpgauge derive h100.raw.txt --out h100.json",
          .parameters = {{"LOG", "The raw log", &flags->log, true},
                         {"--out", "The results file to write", &flags->out, true}},
          .run = [flags] { return derive_results(*flags); }};
}

}  // namespace warpgauge::cli
