// Limits over the last 24 hours. They are kept in the database, so a restart does not reset them.
#pragma once

#include <cstdint>
#include <string>

#include "server/storage/store.hpp"

namespace warpgauge::server {

struct RateLimit {
  std::string kind;     ///< What is counted, as stored and as a message names it: "submissions".
  std::string subject;  ///< The digest of the email or network address that is limited.
  std::string subject_kind;  ///< As a message names the subject: "an email address".
  std::int64_t per_day = 0;
};

/// The sender of a request: the network address that its limits are counted for.
struct Caller {
  std::string network_address;
  std::int64_t per_day = 0;  ///< The operator's limit for each client address.
};

RateLimit member_limit(std::string kind, std::string member);
RateLimit client_limit(std::string kind, const Store& store, const Caller& caller);

// Both throw Refusal if the limit has been reached.
void require_under_limit(Transaction& transaction, const RateLimit& limit);
void count_against_limit(Transaction& transaction, const RateLimit& limit);

/// Takes back the latest use.
void refund(Transaction& transaction, const RateLimit& limit);

}  // namespace warpgauge::server
