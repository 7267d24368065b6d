#include "server/review/review.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "server/members/members.hpp"
#include "server/refusal.hpp"
#include "server/submissions/intake.hpp"
#include "support/email.hpp"
#include "support/text.hpp"
#include "validator/validate.hpp"

namespace warpgauge::server {
namespace {

constexpr std::size_t kLongestReasonBytes = 1000;

/// The system releases it when the process ends, by a kill too.
Descriptor lock_of(const std::filesystem::path& folder) {
  Descriptor lock{::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!lock || ::flock(lock.get(), LOCK_EX) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot lock " + folder.string()};
  }
  return lock;
}

/// As one line.
std::string checked_reason(std::string reason) {
  std::ranges::replace(reason, '\n', ' ');
  reason = printable(trimmed(reason));
  if (reason.empty() || reason.size() > kLongestReasonBytes) {
    throw UsageError{fmt::format("--reason takes 1 to {} bytes", kLongestReasonBytes)};
  }
  if (holds_email_address(reason)) {
    throw UsageError{"--reason is stored and passed on, so it must not hold an email address"};
  }
  return reason;
}

void require_queued(const Submission& submission) {
  if (submission.state == State::queued) return;
  throw Error{fmt::format(
      "{} is {}, not queued{}", submission.id, name_of(submission.state),
      submission.state == State::approved ? "; `review remove` takes it out of the record" : "")};
}

/// Only a withdrawal can change a queued run during a review, and that erases its files.
RunTexts queued_files(Transaction& transaction, const Submission& submission) {
  std::optional<RunTexts> run = files_of(transaction, submission);
  if (!run) throw Error{submission.id + " has just been withdrawn"};
  return std::move(*run);
}

}  // namespace

RunPaths paths_of(const Submission& submission) {
  return RunPaths{std::filesystem::path{submission.gpu_slug} / (submission.id + ".json")};
}

Review::Review(Store& store, std::function<std::filesystem::path()> results_folder)
    : store_(store), results_folder_(std::move(results_folder)), lock_(lock_of(store.folder())) {}

const Checkout& Review::checkout() {
  if (!checkout_) checkout_.emplace(results_folder_(), store_.folder() / "review.index");
  return *checkout_;
}

// The database and git cannot change in one step, so git has the last word on an approval that
// has begun: with its commit it is approved, and without it it never happened.
std::optional<Submission> Review::recover(const std::string& id) {
  std::optional<Submission> submission = [&] {
    Transaction transaction{store_, Transaction::read};
    return find_by_id(transaction, id);
  }();
  if (!submission || submission->state != State::publishing) return submission;
  const bool committed = !checkout().committed(id).empty();
  if (!committed) checkout().discard(paths_of(*submission));

  Transaction transaction{store_, Transaction::write};
  submission = require_by_id(transaction, id);  // The member may have withdrawn it meanwhile.
  if (committed && submission->credit.github) {
    grant_handle(transaction, *submission->credit.github, submission->member);
  }
  const State undone = submission->removal_requested ? State::withdrawn : State::queued;
  set_state(transaction, *submission, committed ? State::approved : undone);
  transaction.commit();
  return submission;
}

Submission Review::require_recovered(const std::string& id) {
  recover(id);
  Transaction transaction{store_, Transaction::read};
  return require_by_id(transaction, id);
}

void Review::require_unpublished(const Results& results) {
  std::optional<std::string> duplicate =
      PublishedRuns{checkout().folder()}.find(sample_digests_of(results));
  if (!checkout().committed(results.id).empty()) duplicate = results.id;
  if (duplicate)
    throw Refusal{Problem::duplicate, "its samples are published already, in " + *duplicate};
}

std::optional<RunTexts> Review::begin_publishing(Submission submission) try {
  RunTexts run = [&] {
    Transaction transaction{store_, Transaction::read};
    return queued_files(transaction, submission);
  }();
  const Results results = require_publishable(run);
  const bool is_committed = checkout().holds(paths_of(submission), run);
  if (!is_committed) require_unpublished(results);

  Transaction transaction{store_, Transaction::write};
  queued_files(transaction, submission);
  require_own_handle(transaction, submission.credit.github, submission.member);
  set_state(transaction, submission, State::publishing);
  transaction.commit();
  if (is_committed) return std::nullopt;
  return run;
} catch (const Refusal& refusal) {
  throw Error{fmt::format("{} cannot be approved: {}\n{}", submission.id, refusal.what(),
                          findings_text({.errors = refusal.findings}))};
}

Submission Review::approve(const std::string& id) {
  Submission submission = require_recovered(id);
  if (submission.state == State::approved) return submission;
  require_queued(submission);
  const std::optional<RunTexts> run = begin_publishing(submission);
  if (!run) return require_recovered(id);
  try {
    // The slug and the id are safe anywhere. A name could close an issue or steer a workflow.
    checkout().add(paths_of(submission), *run, submission.credit,
                   fmt::format("Add run {} on {}", id, submission.gpu_slug));
  } catch (const std::exception& failure) {
    const State state = require_recovered(id).state;
    if (state != State::approved) {
      throw Error{fmt::format("{}\n{} is {}; the command is safe to repeat",
                              trimmed(failure.what()), id, name_of(state))};
    }
  }
  return require_recovered(id);
}

Submission Review::reject(const std::string& id, const std::string& reason) {
  const std::string checked = checked_reason(reason);
  recover(id);
  Transaction transaction{store_, Transaction::write};
  Submission submission = require_by_id(transaction, id);
  if (submission.state != State::rejected) require_queued(submission);
  set_state(transaction, submission, State::rejected, checked);
  transaction.commit();
  return submission;
}

void Review::remove(const std::string& id, const std::string& reason) {
  const std::string checked = checked_reason(reason);
  std::optional<Submission> submission = recover(id);
  const bool was_approved =
      submission && (submission->state == State::approved || submission->state == State::removed);
  const std::vector<RunPaths> committed = checkout().committed(id);
  // History tells a removal that has its commit from a --results that names the wrong checkout.
  if (committed.empty() &&
      !(was_approved && checkout().was_ever_committed(paths_of(*submission)))) {
    throw Error{"no run with that id is published in " + checkout().folder().string() +
                "; check --results, or use `review reject` for a queued run"};
  }
  for (const RunPaths& paths : committed) {
    checkout().remove(paths, fmt::format("Remove run {}\n\n{}", id, checked));
  }
  if (!was_approved) return;
  Transaction transaction{store_, Transaction::write};
  set_state(transaction, *submission, State::removed, checked);
  transaction.commit();
}

}  // namespace warpgauge::server
