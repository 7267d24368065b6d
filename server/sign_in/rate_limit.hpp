// Limits over the last 24 hours. They are kept in the database, so a restart does not reset them.
#pragma once

#include <cstdint>
#include <string>

#include "server/storage/store.hpp"

namespace warpgauge::server {

struct Allowance {
  std::string kind;     ///< What is counted, as stored and as a message names it: "submissions".
  std::string subject;  ///< The digest of whom it is counted for.
  std::string whose;    ///< For the message.
  std::int64_t per_day = 0;
};

/// Who sends a request, as far as the limits care.
struct Caller {
  std::string network_address;
  std::int64_t per_day = 0;  ///< The operator's limit for each client address.
};

Allowance member_allowance(std::string kind, std::string member);
Allowance client_allowance(std::string kind, const Store& store, const Caller& caller);

// Both throw Refusal if nothing is left.
void require_left(Transaction& transaction, const Allowance& allowance);
void spend(Transaction& transaction, const Allowance& allowance);

}  // namespace warpgauge::server
