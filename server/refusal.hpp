#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "schema/finding.hpp"

namespace warpgauge::server {

/// Every reason to refuse a request. The names are part of the API.
enum class Problem {
  bad_request,
  bad_email,
  wrong_code,
  bad_token,
  unknown_receipt,
  trial_only,
  no_such_route,
  wrong_method,
  too_slow,
  duplicate,
  handle_taken,
  other_machine,
  body_too_large,
  invalid_run,
  unfit_run,
  rate_limited,
  headers_too_large,
  busy,
  mail_unavailable,
  unavailable,
};

/// Its message, cause and remedy, is fit to show to whoever sent the request.
class Refusal : public Error {
 public:
  Refusal(Problem cause, const std::string& message) : Error(message), problem(cause) {}

  Problem problem;
  std::optional<std::int64_t> retry_after_s;
  Findings findings;
};

}  // namespace warpgauge::server
