#include "cli/warpgauge/submit.hpp"

#include <iostream>
#include <memory>

#include "cli/warpgauge/commands.hpp"
#include "submit/sign_in.hpp"
#include "submit/wording.hpp"
#include "support/text.hpp"
#include "validator/validate.hpp"

namespace warpgauge::cli {
namespace {

namespace fs = std::filesystem;

struct Flags {
  std::string file;
  std::string server;
  std::optional<std::string> email;
  bool dry_run = false;
  bool json = false;
};

/// The upload of a run that may be submitted, made of the very bytes that were validated.
std::string disclose(const fs::path& results_path, std::ostream& out) {
  const RunTexts run = read_run(results_path);
  const Validation validation = validate(run);
  std::cerr << findings_text(validation);
  const std::optional<std::string> obstacle =
      validation.valid() ? unfit_for_record(validation.results.value()) : "it is not a valid run";
  if (obstacle) throw Error{results_path.string() + " cannot be submitted: " + *obstacle};
  std::string body = submit::upload_body(run);
  out << submit::disclosure_text(run, validation.results.value()) << std::flush;
  return body;
}

/// An address that had to be asked for is left in `email`, for the next run.
void submit_run(const fs::path& results_path, const submit::Client& client,
                std::optional<std::string>& email, bool as_json) {
  const std::string body = disclose(results_path, as_json ? std::cerr : std::cout);
  const submit::SubmissionStatus status = client.upload(submit::sign_in(client, email), body);
  if (status.repeated) std::cerr << "You had submitted this run already.\n";
  std::cout << (as_json ? status.json
                        : status_text(status) + "Receipt: " + status.receipt.value() + "\n")
            << std::flush;
  std::cerr << "Keep the receipt to yourself: whoever has it can withdraw the run. To follow it:\n"
            << "  warpgauge status RECEIPT --server " << printable(client.server()) << '\n';
}

Exit submit_file(Flags& flags) {
  if (flags.dry_run) {
    disclose(flags.file, flags.json ? std::cerr : std::cout);
    std::cerr << "This was a dry run: nothing was sent.\n";
  } else {
    submit_run(flags.file, submit::Client{flags.server}, flags.email, flags.json);
  }
  return Exit::fine;
}

}  // namespace

Parameter server_parameter(std::string* server) {
  return {.name = "--server",
          .help = "The server's address, such as https://warpgauge.example.org",
          .target = server,
          .environment = "WARPGAUGE_SERVER"};
}

Parameter email_parameter(std::optional<std::string>* email) {
  return {"--email", "Where your code is sent; asked for if left out", email};
}

void submit_new_runs(const std::vector<fs::path>& paths, const submit::Client& client,
                     std::optional<std::string> email) {
  for (const fs::path& path : paths) {
    try {
      submit_run(path, client, email, false);
    } catch (const Error& error) {
      throw Error{std::string{error.what()} +
                  "\nThe run is saved, so there is no need to measure "
                  "again: `warpgauge submit` takes " +
                  path.string()};
    }
  }
}

Command submit_command() {
  const auto flags = std::make_shared<Flags>();
  return {.name = "submit",
          .summary = "Send a run for review, with a code that is emailed to you",
          .details =
              "The code is read from stdin. The command is safe to repeat: a run that the server "
              "has\nalready gives the same receipt.",
          .example = "warpgauge submit h100.json --server https://warpgauge.example.org",
          .parameters = {{"FILE", "The results; their log lies beside them", &flags->file, true},
                         server_parameter(&flags->server),
                         email_parameter(&flags->email),
                         {"--dry-run", "Show what would become public, and send nothing",
                          &flags->dry_run},
                         {"--json", "Print the receipt as JSON", &flags->json}},
          .run = [flags] { return submit_file(*flags); }};
}

}  // namespace warpgauge::cli
