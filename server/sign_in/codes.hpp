// A mailed code proves an address, and is exchanged for the token of one submission.
//
// A stranger's address goes through the same steps and tables as a member's. Only the mail differs.
#pragma once

#include <cstdint>
#include <string>

#include "server/clock.hpp"
#include "server/members/members.hpp"
#include "server/sign_in/rate_limit.hpp"

namespace warpgauge::server {

struct IssuedSecret {
  std::string secret;
  UnixTime expires_at = 0;
};

struct IssuedCode : IssuedSecret {
  bool to_be_mailed = false;
};

// Each of these throws Refusal.

IssuedCode issue_code(Store& store, const Address& address, const Caller& caller,
                      Admission admission);

/// Uses the code up, and returns the token.
IssuedSecret redeem_code(Store& store, const Address& address, const std::string& code,
                         const Caller& caller, Admission admission);

/// Lets an upload begin. A token allows a few, so that a broken connection costs no new code.
void admit_upload(Store& store, const std::string& token, Admission admission);

/// The member who was given this token. Call it once `admit_upload` has accepted the token.
std::string owner_of_token(Transaction& transaction, const std::string& token);

/// Ties a token to the one submission that it is good for.
void bind_token(Transaction& transaction, const std::string& token, std::int64_t submission);

}  // namespace warpgauge::server
