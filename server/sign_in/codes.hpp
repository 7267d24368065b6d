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

/// Voids a code that could not be mailed, and takes its request off the daily limits.
void refund_code(Store& store, const Address& address, const std::string& code,
                 const Caller& caller);

// Each of these throws Refusal.

IssuedCode issue_code(Store& store, const Address& address, const Caller& caller,
                      Admission admission);

/// Uses the code up, and returns a token for `runs` runs of one machine.
IssuedSecret redeem_code(Store& store, const Address& address, const std::string& code, int runs,
                         const Caller& caller, Admission admission);

/// Lets an upload begin. A token allows a few, so that a broken connection costs no new code.
void admit_upload(Store& store, const std::string& token, Admission admission);

/// The member who was given this token. Call it once `admit_upload` has accepted the token.
std::string owner_of_token(Transaction& transaction, const std::string& token);

/// Ties a submission to a token, unless the token has had all its runs or is of another machine.
void bind_token(Transaction& transaction, const std::string& token, std::int64_t submission,
                const std::string& machine);

/// True only for the first run that a token adds to the queue: all of them count as one submission.
bool note_first_new_run(Transaction& transaction, const std::string& token,
                        std::int64_t submission);

}  // namespace warpgauge::server
