#include <algorithm>
#include <iostream>
#include <memory>

#include "cli/warpgauge/commands.hpp"
#include "cli/warpgauge/submit.hpp"
#include "harness/destination.hpp"
#include "harness/interrupt.hpp"
#include "harness/measure.hpp"
#include "harness/programs.hpp"
#include "harness/selection.hpp"
#include "report/run_report.hpp"
#include "support/text.hpp"
#include "support/time.hpp"
#include "validator/rules.hpp"
#include "validator/validate.hpp"

namespace warpgauge::cli {
namespace {

namespace fs = std::filesystem;

struct Flags {
  std::string suite = "all";
  std::optional<std::string> device, out, bin_dir;
  Credit credit;
  int stall_limit_s = 120;
  std::vector<std::string> suite_options;
  bool submit = false;
  std::string server;
  std::optional<std::string> email;
};

RunRequest request_from(const Flags& flags) {
  Findings objections;
  validate_credit(flags.credit, objections);
  if (!objections.empty()) throw UsageError{describe(objections.front())};
  if (flags.stall_limit_s < 1)
    throw UsageError{"--stall-limit takes a number of seconds from 1 up"};
  const std::vector<const SuiteSpec*> suites = select_suites(flags.suite);
  return {suites, select_options(suites, flags.suite_options), flags.credit,
          programs_directory(flags.bin_dir), std::chrono::seconds{flags.stall_limit_s}};
}

/// Validates and shows a finished run. True if it is valid, has figures and no suite failed.
bool validate_and_report(const fs::path& path) {
  const Validation validation = validate_file(path);
  if (validation.valid()) std::cout << report_text(*validation.results) << std::flush;
  std::cerr << findings_text(validation) << (validation.valid() ? "Valid: " : "INVALID: ")
            << printable(path.string() + ", with its log " + log_path_of(path).string()) << '\n';
  if (!validation.valid()) return false;
  const auto any_suite_is = [&validation](Status status) {
    return std::ranges::any_of(validation.results->suites, [status](const auto& suite) {
      return suite.second.status == status;
    });
  };
  return any_suite_is(Status::ok) && !any_suite_is(Status::failed);
}

/// Made before measuring, so that a wrong --submit does not cost a run.
std::optional<submit::Client> client_for(const Flags& flags) {
  if (!flags.submit) return std::nullopt;
  if (!flags.suite_options.empty()) {
    throw UsageError{"a run with a suite's own options is not canonical, and cannot be submitted"};
  }
  return submit::Client{flags.server};
}

Exit run(const Flags& flags) {
  RunRequest request = request_from(flags);
  const std::optional<submit::Client> client = client_for(flags);
  const Inventory inventory = probe_gpus(request.programs);
  request.gpu_absence = inventory.absence;
  const std::vector<NumberedGpu> gpus = select_gpus(inventory, flags.device);
  if (client && gpus.empty()) {
    throw Error{"only a run on a GPU can be submitted, and there is none: " + inventory.absence};
  }
  std::vector<std::optional<NumberedGpu>> targets(gpus.begin(), gpus.end());
  if (targets.empty()) targets.emplace_back();
  // Options that make no workload are refused before anything is written.
  for (const NumberedGpu& gpu : gpus) request.suites.front()->workload(gpu.gpu, request.options);

  bool all_fine = true;
  std::vector<fs::path> paths;
  for (const std::optional<NumberedGpu>& gpu : targets) {
    const fs::path path =
        claim_destination(flags.out, gpu, gpus.size() > 1, time_text(now(), "%F"));
    std::cerr << (gpu ? "Measuring GPU " + std::to_string(gpu->index) + ", " +
                            printable(gpu->gpu.name)
                      : "No GPU (" + inventory.absence + "): measuring only the CPU variants")
              << '\n';
    {
      const InterruptGuard guard;
      measure(request, gpu, path);
    }
    all_fine = validate_and_report(path) && all_fine;
    if (interrupted()) return Exit::failed;
    paths.push_back(path);
  }
  if (client) submit_new_runs(paths, *client, flags.email);
  return all_fine ? Exit::fine : Exit::failed;
}

}  // namespace

Command run_command() {
  const auto flags = std::make_shared<Flags>();
  return {
      .name = "run",
      .summary = "Measure a GPU, then validate and report the run",
      .details = suites_help(),
      .example = "warpgauge run --suite global,memcpy --out h100.json",
      .parameters = {{"--suite", "all, or a comma list of suites and groups", &flags->suite},
                     {"--device", "A GPU's number (default 0), or all", &flags->device},
                     {"--name", "Your name, if you want credit", &flags->credit.name},
                     {"--github", "Your GitHub handle", &flags->credit.github},
                     {"--platform", "Where this ran, such as a cloud's instance type",
                      &flags->credit.platform},
                     {"--out", "The results file to write or replace, or a folder for a new one",
                      &flags->out},
                     {"--bin-dir", "The folder of the suites' programs", &flags->bin_dir},
                     {"--stall-limit", "Seconds of silence after which a suite has hung",
                      &flags->stall_limit_s},
                     {"--submit", "Then send the run for review, as `submit` does", &flags->submit},
                     server_parameter(&flags->server),
                     email_parameter(&flags->email),
                     {"OPTIONS", "After --, options for the one suite that --suite names",
                      &flags->suite_options}},
      .run = [flags] { return run(*flags); }};
}

}  // namespace warpgauge::cli
