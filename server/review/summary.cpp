#include "server/review/summary.hpp"

namespace warpgauge::server {

ReviewSummary summary_of(Store& store, const Submission& submission) {
  ReviewSummary summary{submission};
  std::optional<RunTexts> run;
  {
    Transaction transaction{store, Transaction::read};
    run = files_of(transaction, submission);
    summary.claim = handle_claim_of(transaction, submission.credit.github, submission.member);
    summary.blocked = is_blocked(transaction, submission.member);
    summary.others = submissions_of(transaction, submission.member);
  }
  std::erase_if(summary.others, [&submission](const Submission& other) {
    return other.number == submission.number;
  });
  if (run) summary.validation = validate(*run);
  return summary;
}

bool awaits_review(const Submission& submission) {
  return submission.state == State::queued || submission.state == State::publishing ||
         submission.removal_requested;
}

}  // namespace warpgauge::server
