#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "server/members/members.hpp"
#include "server/submissions/table.hpp"
#include "validator/validate.hpp"

namespace warpgauge::server {

/// What the database can tell a reviewer about one submission.
struct ReviewSummary {
  Submission submission;
  /// By today's rules, not those at the time of the upload. Empty once the files have been erased.
  std::optional<Validation> validation;
  HandleClaim claim = HandleClaim::none;
  bool blocked = false;
  /// The same member's other submissions, oldest first.
  std::vector<Submission> others;
};

/// Safe to call from several threads.
ReviewSummary summary_of(Store& store, const Submission& submission);

/// Whether the reviewer has something to decide.
bool awaits_review(const Submission& submission);

}  // namespace warpgauge::server
