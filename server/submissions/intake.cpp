#include "server/submissions/intake.hpp"

#include <tuple>

#include "server/members/members.hpp"
#include "server/refusal.hpp"
#include "server/sign_in/codes.hpp"
#include "validator/validate.hpp"

namespace warpgauge::server {
namespace {

bool is_repeat(const Submission& earlier, const std::string& member, const Results& results) {
  const auto fields = [](const Credit& credit) {
    return std::tie(credit.name, credit.github, credit.platform);
  };
  return earlier.member == member && earlier.id == results.id &&
         fields(earlier.credit) == fields(results.credit);
}

Refusal duplicate_of(const Submission& earlier, const std::string& member) {
  if (earlier.member != member) {
    return {Problem::duplicate, "these samples are queued or published already; measure again"};
  }
  return {Problem::duplicate,
          "you have submitted these samples already, in " + earlier.id +
              ". To change that run, withdraw it first; to see its receipt, submit it unchanged"};
}

Submission require_by_receipt(Transaction& transaction, const std::string& receipt) {
  std::optional<Submission> found = find_by_receipt(transaction, receipt);
  if (!found) {
    throw Refusal{Problem::unknown_receipt,
                  "no submission has this receipt; check the receipt and the server's address"};
  }
  return std::move(*found);
}

}  // namespace

Results require_publishable(const RunTexts& run) {
  Validation validation = validate(run);
  if (!validation.valid()) {
    Refusal refusal{Problem::invalid_run, "the run is not valid"};
    refusal.findings = std::move(validation.errors);
    throw std::move(refusal);
  }
  if (const std::optional<std::string> obstacle = unfit_for_record(validation.results.value())) {
    throw Refusal{Problem::unfit_run, "the run is no entry for the record: " + *obstacle};
  }
  return std::move(validation.results).value();
}

AcceptedUpload accept_upload(Store& store, PublishedRuns& published, const std::string& token,
                             const Caller& caller, const RunTexts& run) {
  const Results results = require_publishable(run);
  const SampleDigests digests = sample_digests_of(results);
  const std::optional<std::string> published_as = published.find(digests);

  Transaction transaction{store, Transaction::write};
  const std::string member = owner_of_token(transaction, token);
  std::optional<Submission> submission = find_by_samples(transaction, digests);
  const bool repeated = submission.has_value();
  if (repeated) {
    if (!is_repeat(*submission, member, results)) throw duplicate_of(*submission, member);
  } else if (published_as) {
    throw Refusal{Problem::duplicate,
                  "these samples are published already, in " + *published_as + "; measure again"};
  } else {
    require_own_handle(transaction, results.credit.github, member);
    count_against_limit(transaction, client_limit("submissions", store, caller));
    count_against_limit(transaction, member_limit("submissions", member));
    submission = enqueue(transaction, member, results, run);
  }
  bind_token(transaction, token, submission->number);
  transaction.commit();
  return {std::move(*submission), repeated};
}

Submission look_up(Store& store, const std::string& receipt) {
  Transaction transaction{store, Transaction::read};
  return require_by_receipt(transaction, receipt);
}

Submission withdraw(Store& store, const std::string& receipt) {
  Transaction transaction{store, Transaction::write};
  Submission submission = require_by_receipt(transaction, receipt);
  if (submission.state == State::queued) {
    set_state(transaction, submission, State::withdrawn);
  } else if (submission.state == State::publishing || submission.state == State::approved) {
    request_removal(transaction, submission);
  }
  transaction.commit();
  return submission;
}

}  // namespace warpgauge::server
