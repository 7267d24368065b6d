#include "server/review/review.hpp"

#include <fmt/core.h>

#include <iostream>
#include <memory>

#include "analysis/labels.hpp"
#include "cli/server/commands.hpp"
#include "cli/server/review_view.hpp"
#include "cli/warpgauge/inputs.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace warpgauge::cli {
namespace {

using namespace server;

struct Flags {
  std::string data;
  std::optional<std::string> results;
  std::string id;
  std::string reason;
  bool all = false;
  bool log = false;
  bool json = false;
};

void list(Store& store, const Flags& flags) {
  std::vector<Submission> submissions = [&store] {
    Transaction transaction{store, Transaction::read};
    return all_submissions(transaction);
  }();
  if (!flags.all) std::erase_if(submissions, std::not_fn(awaits_review));
  std::vector<ReviewSummary> summaries(submissions.size());
  parallel_for(summaries.size(), [&](std::size_t index) {
    ReviewSummary& summary = summaries[index] = summary_of(store, submissions[index]);
    if (summary.validation) summary.validation->results.reset();
  });
  std::cout << (flags.json ? queue_json(summaries) : queue_text(summaries));
}

/// Each line is cleaned of control characters, since the log is untrusted text for a terminal.
void show_log(const std::optional<RunTexts>& run) {
  if (!run) throw Error{"its files were erased when it was withdrawn or removed"};
  for (const std::string& line : split(trimmed(run->log), '\n'))
    std::cout << printable(line) << '\n';
}

void show(Store& store, const Flags& flags) {
  if (flags.log && flags.json) throw UsageError{"choose one of --log and --json"};
  Submission submission;
  {
    Transaction transaction{store, Transaction::read};
    submission = require_by_id(transaction, flags.id);
    if (flags.log) return show_log(files_of(transaction, submission));
  }
  const ReviewSummary summary = summary_of(store, submission);
  std::optional<Assessment> assessment;
  if (summary.validation && summary.validation->valid()) {
    assessment = assess(summary.validation->results.value(), results_directory(flags.results));
  }
  std::cout << (flags.json ? summary_json(summary, assessment) : summary_text(summary, assessment));
}

Review review_of(Store& store, const Flags& flags) {
  return {store, [&flags] { return results_directory(flags.results); }};
}

void approve(Store& store, const Flags& flags) {
  const Submission submission = review_of(store, flags).approve(flags.id);
  std::cout << fmt::format("{} is approved, and committed as {}\nCredit: {}\n", submission.id,
                           paths_of(submission).results.string(),
                           printable(credit_label(submission.credit).value_or("anonymous")));
  if (submission.removal_requested) std::cerr << "Its member has asked for it to be removed.\n";
}

void reject(Store& store, const Flags& flags) {
  std::cout << review_of(store, flags).reject(flags.id, flags.reason).id << " is rejected\n";
}

void remove(Store& store, const Flags& flags) {
  review_of(store, flags).remove(flags.id, flags.reason);
  std::cout << printable(flags.id) << " is removed\n";
}

}  // namespace

Command review_command() {
  const auto flags = std::make_shared<Flags>();
  const auto command = [flags](const std::string& name, std::string summary,
                               const std::string& arguments, std::vector<Parameter> parameters,
                               void (*run)(Store&, const Flags&)) {
    parameters.push_back(data_parameter(&flags->data));
    parameters.push_back(results_parameter(&flags->results));
    return Command{
        .name = name,
        .summary = std::move(summary),
        .example = fmt::format("warpgauge-server review {} {}--data trial", name, arguments),
        .parameters = std::move(parameters),
        .run = [flags, run] {
          Store store{flags->data, Store::IfMissing::refuse};
          run(store, *flags);
          return Exit::fine;
        }};
  };
  const std::string some_id = "2026-01-31-0123456789ab ";
  const Parameter id{"ID", "The run, as `review list` names it", &flags->id, true};
  const Parameter json{"--json", "Print it as JSON", &flags->json};
  return {
      .name = "review",
      .summary = "Decide what becomes of submitted runs",
      .example = "warpgauge-server review list --data trial",
      .commands = {
          command("list", "List the runs that await a decision, each validated afresh", "",
                  {{"--all", "List the decided ones too", &flags->all}, json}, list),
          command("show", "Show a run's findings, conditions and peers", some_id,
                  {id, {"--log", "Print the raw log instead", &flags->log}, json}, show),
          command("approve", "Validate a run again and commit it", some_id + "--results results ",
                  {id}, approve),
          command("reject", "Archive a run, with the reason",
                  some_id + "--reason 'The GPU was busy' ",
                  {id, {"--reason", "Shown to the member", &flags->reason, true}}, reject),
          command(
              "remove", "Commit the removal of a published run", some_id + "--reason 'Withdrawn' ",
              {id,
               {"--reason", "Shown to the member, and public in the commit", &flags->reason, true}},
              remove)}};
}

}  // namespace warpgauge::cli
