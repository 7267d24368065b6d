#include "server/review/summary.hpp"

namespace warpgauge::server {

Dossier dossier_of(Store& store, const Submission& submission) {
  Dossier dossier{submission};
  std::optional<RunTexts> run;
  {
    Transaction transaction{store, Transaction::read};
    run = files_of(transaction, submission);
    dossier.claim = claim_of(transaction, submission.credit.github, submission.member);
    dossier.blocked = is_blocked(transaction, submission.member);
    dossier.others = submissions_of(transaction, submission.member);
  }
  std::erase_if(dossier.others, [&submission](const Submission& other) {
    return other.number == submission.number;
  });
  if (run) dossier.validation = validate(*run);
  return dossier;
}

bool awaits_review(const Submission& submission) {
  return submission.state == State::queued || submission.state == State::publishing ||
         submission.removal_requested;
}

}  // namespace warpgauge::server
