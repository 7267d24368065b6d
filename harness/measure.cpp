#include "harness/measure.hpp"

#include <iostream>

#include "harness/interrupt.hpp"
#include "harness/monitor.hpp"
#include "harness/programs.hpp"
#include "harness/progress.hpp"
#include "harness/suite_process.hpp"
#include "schema/log_reader.hpp"
#include "schema/log_writer.hpp"
#include "schema/results_io.hpp"
#include "support/files.hpp"
#include "support/time.hpp"
#include "validator/conditions.hpp"
#include "validator/derive.hpp"
#include "validator/run_files.hpp"

namespace warpgauge {
namespace {

/// The results come from the log's text, just as the validator's will.
void save(const Log& log, const Credit& credit, const std::filesystem::path& results_path) {
  const std::string text = log_text(log);
  const std::filesystem::path log_path = log_path_of(results_path);
  write_file_atomically(log_path, text);
  write_file_atomically(results_path, results_text(derive(parse_log(text, log_path), credit)));
}

/// Adds the suite's block to the log. False if the user interrupted it.
bool run_suite(const RunRequest& request, const SuiteSpec& spec, std::optional<int> gpu_index,
               Monitor& monitor, Log& log) {
  const Progress progress{spec.name, log.blocks.size() + 1, request.suites.size()};
  Block block{.suite = spec.name, .revision = spec.revision, .options = request.options};
  if (spec.needs_gpu && !gpu_index) {
    block.outcome = {.status = Status::skipped, .reason = "it needs a GPU: " + request.gpu_absence};
  } else {
    const std::size_t planned = spec.workload(log.fingerprint.gpu, request.options).size();
    block.conditions.before = monitor.read_idle();
    monitor.start();
    std::optional<SuiteOutput> suite =
        run_suite_process({program_path(request.programs, spec.name), gpu_index, request.options,
                           request.stall_limit},
                          [&](std::size_t records) {
                            monitor.tick();
                            progress.advance(records, planned);
                          });
    if (!suite) {
      progress.abandon();
      return false;
    }
    block.conditions.during = monitor.stop();
    static_cast<SuiteRecords&>(block) = std::move(suite->records);
    block.outcome = std::move(suite->outcome);
    // No one commit describes a run whose programs come from two trees.
    if (suite->other_build) log.build.dirty = true;
  }
  progress.finish(block.outcome);
  log.blocks.push_back(std::move(block));
  return true;
}

}  // namespace

void measure(const RunRequest& request, const std::optional<NumberedGpu>& gpu,
             const std::filesystem::path& results_path) {
  Log log{.build = this_build(),
          .fingerprint = {.host = read_host()},
          .plan = {.started_at = time_text(now())}};
  for (const SuiteSpec* suite : request.suites) log.plan.suites.push_back(suite->name);
  std::optional<int> gpu_index;
  if (gpu) {
    gpu_index = gpu->index;
    log.fingerprint.gpu = gpu->gpu;
  }
  save(log, request.credit, results_path);

  Monitor monitor{request.programs, gpu_index};
  for (const Finding& warning :
       condition_warnings(monitor.read_idle(), log.fingerprint.host, "before the run")) {
    std::cerr << "warning: " << describe(warning) << '\n';
  }
  for (const SuiteSpec* suite : request.suites) {
    if (interrupted() || !run_suite(request, *suite, gpu_index, monitor, log)) return;
    save(log, request.credit, results_path);
  }
}

}  // namespace warpgauge
