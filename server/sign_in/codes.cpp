#include "server/sign_in/codes.hpp"

#include "server/refusal.hpp"
#include "server/storage/secrets.hpp"
#include "submit/protocol.hpp"

namespace warpgauge::server {
namespace {

constexpr int kUploadTries = 5;

Refusal bad_token() {
  return {Problem::bad_token,
          "the token is unknown, has expired or is used up; ask for a new code"};
}

void forget_expired(Transaction& transaction) {
  transaction.run("DELETE FROM codes WHERE expires_at <= ? OR tries_left <= 0", now());
  // A token stays for a day after it expires, so that an upload that began in time can finish.
  transaction.run("DELETE FROM tokens WHERE expires_at <= ?", now() - kDaySeconds);
}

}  // namespace

// Earlier codes stay valid, since mail can be late. That does not help a guesser: a wrong try
// counts against all of them.
IssuedCode issue_code(Store& store, const Address& address, const Caller& caller,
                      Admission admission) {
  const std::string member = member_of(store, address);
  const IssuedSecret code{random_digits(submit::kCodeDigits), from_now(submit::kCodeLifetime)};
  Transaction transaction{store, Transaction::write};
  count_against_limit(transaction, client_limit("code requests", store, caller));
  count_against_limit(transaction, member_limit("code requests", member));
  forget_expired(transaction);
  transaction.run("INSERT OR REPLACE INTO codes VALUES (?, ?, ?, ?)", member,
                  store.digest("code", member + code.secret), code.expires_at, submit::kCodeTries);
  const bool entitled = may_submit(transaction, member, admission);
  transaction.commit();
  return {code, entitled};
}

IssuedSecret redeem_code(Store& store, const Address& address, const std::string& code,
                         const Caller& caller, Admission admission) {
  const std::string member = member_of(store, address);
  RateLimit guesses = client_limit("wrong codes", store, caller);
  guesses.per_day *= submit::kCodeTries;
  Transaction transaction{store, Transaction::write};
  require_under_limit(transaction, guesses);
  forget_expired(transaction);
  const bool matches = transaction.run("DELETE FROM codes WHERE member = ? AND digest = ?", member,
                                       store.digest("code", member + code)) > 0;
  if (!may_submit(transaction, member, admission) || !matches) {
    // The try is stored before the reply is sent. Otherwise a full disk would allow any number.
    transaction.run("UPDATE codes SET tries_left = tries_left - 1 WHERE member = ?", member);
    count_against_limit(transaction, guesses);
    transaction.commit();
    throw Refusal{Problem::wrong_code,
                  "the code is wrong, used or expired; type it again, or ask for a new one"};
  }
  IssuedSecret token{random_hex(submit::kSecretHexDigits), from_now(submit::kCodeLifetime)};
  transaction.run("INSERT INTO tokens VALUES (?, ?, ?, ?, NULL)",
                  store.digest("token", token.secret), member, token.expires_at, kUploadTries);
  transaction.commit();
  return token;
}

void admit_upload(Store& store, const std::string& token, Admission admission) {
  Transaction transaction{store, Transaction::write};
  const int live = transaction.run(
      "UPDATE tokens SET tries_left = tries_left - 1 "
      "WHERE digest = ? AND expires_at > ? AND tries_left > 0",
      store.digest("token", token), now());
  if (live == 0 || !may_submit(transaction, owner_of_token(transaction, token), admission)) {
    throw bad_token();
  }
  transaction.commit();
}

std::string owner_of_token(Transaction& transaction, const std::string& token) {
  SQLite::Statement row = transaction.query("SELECT member FROM tokens WHERE digest = ?",
                                            transaction.store.digest("token", token));
  if (!row.executeStep()) throw bad_token();
  return row.getColumn(0).getString();
}

void bind_token(Transaction& transaction, const std::string& token, std::int64_t submission) {
  const int bound = transaction.run(
      "UPDATE tokens SET submission = ?1 WHERE digest = ?2 AND coalesce(submission, ?1) = ?1",
      submission, transaction.store.digest("token", token));
  if (bound == 0) throw bad_token();
}

}  // namespace warpgauge::server
