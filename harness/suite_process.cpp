#include "harness/suite_process.hpp"

#include <algorithm>

#include "harness/interrupt.hpp"
#include "harness/privacy.hpp"
#include "harness/programs.hpp"
#include "harness/same_build.hpp"
#include "harness/wall_clock.hpp"
#include "kit/spec/protocol.hpp"
#include "schema/finding.hpp"
#include "schema/json.hpp"
#include "schema/log_reader.hpp"
#include "schema/log_writer.hpp"

namespace warpgauge {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::vector<std::string> arguments_of(const SuiteCall& call) {
  std::vector<std::string> arguments{call.program};
  if (call.gpu_index)
    arguments.insert(arguments.end(), {"--device", std::to_string(*call.gpu_index)});
  for (const auto& [name, value] : call.options)
    arguments.insert(arguments.end(), {"--" + name, value});
  return arguments;
}

Outcome failure(std::string reason) {
  return {.status = Status::failed, .reason = std::move(reason), .failure = Failure::other};
}

Outcome outcome_of(const ExitStatus& status, const Child& child) {
  if (status.code == 0) return {.exit_code = 0};
  Outcome outcome = failure(failure_reason(status, child.errors));
  outcome.exit_code = status.code;
  if (status.code == kExitWrongAnswer) outcome.failure = Failure::wrong_answer;
  if (status.code == kExitHardwareError) outcome.failure = Failure::hardware_error;
  if (status.code == kExitUnsupported) {
    outcome.status = Status::skipped;
    outcome.failure.reset();
  }
  return outcome;
}

std::optional<Outcome> supervise(Child& child, const SuiteCall& call, const SuiteWatcher& watch) {
  Clock::time_point last_output = Clock::now();
  std::size_t seen_bytes = 0;
  std::string_view unsent = call.input;
  while (!interrupted() && !refusal_of_build(child.output)) {
    // A short text is taken whole or not at all.
    constexpr std::size_t kPieceBytes = 1024;
    while (!unsent.empty() && child.send(unsent.substr(0, kPieceBytes)))
      unsent.remove_prefix(std::min(unsent.size(), kPieceBytes));
    if (const std::optional<ExitStatus> status = child.poll(20ms))
      return outcome_of(*status, child);
    if (child.output.size() + child.errors.size() > kLargestFileBytes) {
      return failure("its program printed more than a log can hold, and was stopped");
    }
    if (child.output.size() > seen_bytes) {
      seen_bytes = child.output.size();
      last_output = Clock::now();
    } else if (Clock::now() - last_output > call.stall_limit) {
      return failure("its program hung: it printed nothing for " +
                     std::to_string(call.stall_limit.count()) +
                     " s and was stopped; on a very slow machine raise --stall-limit");
    }
    watch(lines_after_build(child.output));
  }
  if (!interrupted() || !call.stops_on_request) return std::nullopt;
  child.request_stop();
  const std::optional<ExitStatus> status = child.wait(10s);
  return status && status->code ? std::optional{outcome_of(*status, child)} : std::nullopt;
}

/// Keeps the whole records of a program that broke off, as evidence. They yield no figures.
void take_records(std::string_view output, RunKind kind, SuiteOutput& suite) {
  if (const std::size_t first_end = output.find('\n'); first_end != std::string_view::npos) {
    suite.other_build = !output.starts_with(log_line(this_build()));
    output.remove_prefix(first_end + 1);
  }
  const bool ok = suite.outcome.status == Status::ok;
  if (output.size() > kLargestFileBytes / 2 && !ok) return;
  try {
    suite.records =
        parse_suite_records(ok ? output : output.substr(0, output.rfind('\n') + 1), "line", kind);
    if (ok && suite.records.series.empty()) suite.outcome = failure("its program measured nothing");
  } catch (const FormatError& error) {
    if (ok)
      suite.outcome =
          failure("its program printed something that is no record: " +
                  without_private_details(error.finding.place + ", " + error.finding.found));
  }
  for (Skip& skip : suite.records.skips) skip.reason = without_private_details(skip.reason);
}

}  // namespace

std::optional<SuiteOutput> run_suite_process(const SuiteCall& call, const SuiteWatcher& watch) {
  const WallClock clock;
  std::optional<Child> child;
  try {
    ChildOptions options;
    if (call.gpu_has_other_user) options.environment = {std::string{kOtherUserVariable} + "=1"};
    child.emplace(arguments_of(call), options);
  } catch (const Error&) {
    return SuiteOutput{
        .outcome = failure(
            "its program, " + call.program.filename().string() +
            ", is missing or cannot be started; build it, or name its folder with --bin-dir")};
  }
  std::optional<Outcome> outcome = supervise(*child, call, watch);
  if (const std::optional<std::string> refusal = refusal_of_build(child->output))
    return SuiteOutput{.outcome = failure("its program " + *refusal)};
  if (!outcome) return std::nullopt;
  SuiteOutput suite{.outcome = std::move(*outcome)};
  suite.hung = !child->poll(0ms);
  take_records(child->output, call.kind, suite);
  // A scheduler signals all of a job's processes, so the same signal may have ended the program.
  if (interrupted() && suite.outcome.failure == Failure::other && suite.records.faults.empty())
    return std::nullopt;
  suite.outcome.wall_ns = clock.elapsed_ns();
  return suite;
}

}  // namespace warpgauge
