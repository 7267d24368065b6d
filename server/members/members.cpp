#include "server/members/members.hpp"

#include <map>

#include "server/refusal.hpp"

namespace warpgauge::server {
namespace {

/// Each member's digest, with the end of the subscription if it has one.
using Members = std::map<std::string, std::optional<UnixTime>>;

Members members_in(const Store& store, const Subscriptions& list) {
  Members members;
  for (const auto& [address, expires_at] : list) members[member_of(store, address)] = expires_at;
  return members;
}

SourceChange change_to(Transaction& transaction, const std::string& source,
                       const Members& members) {
  SourceChange change{.added = std::ssize(members)};
  SQLite::Statement before =
      transaction.query("SELECT member, expires_at FROM members WHERE source = ?", source);
  while (before.executeStep()) {
    const auto kept = members.find(before.getColumn(0).getString());
    if (kept == members.end()) {
      ++change.removed;
      continue;
    }
    --change.added;
    // SQLite gives 0 for NULL.
    if (kept->second.value_or(0) != before.getColumn(1).getInt64()) ++change.new_expiry;
  }
  return change;
}

}  // namespace

std::string member_of(const Store& store, const Address& address) {
  return store.digest("member", address.text());
}

bool may_submit(Transaction& transaction, const std::string& member, Admission admission) {
  // Both are always looked up, so that the answer does not show in the time taken.
  const bool blocked = is_blocked(transaction, member);
  const bool listed = transaction.finds(
      "SELECT 1 FROM members WHERE member = ? AND (expires_at IS NULL OR expires_at > ?)", member,
      now());
  return !blocked && (listed || admission == Admission::anyone);
}

SourceChange compare_with_source(Store& store, const std::string& source,
                                 const Subscriptions& list) {
  const Members members = members_in(store, list);
  Transaction transaction{store, Transaction::read};
  return change_to(transaction, source, members);
}

SourceChange replace_source(Store& store, const std::string& source, const Subscriptions& list,
                            const ImportRule& rule) {
  // The digests are computed first, since a running server must wait while the transaction lasts.
  const Members members = members_in(store, list);
  Transaction transaction{store, Transaction::write};
  const SourceChange change = change_to(transaction, source, members);
  transaction.run("DELETE FROM members WHERE source = ?", source);
  for (const auto& [member, expires_at] : members) {
    transaction.run("INSERT INTO members VALUES (?, ?, ?)", member, source, expires_at);
  }
  save_rule(transaction, source, rule);
  transaction.commit();
  return change;
}

std::vector<Source> sources(Store& store) {
  Transaction transaction{store, Transaction::read};
  SQLite::Statement rows = transaction.query(
      "SELECT source, sum(expires_at IS NULL OR expires_at > ?) FROM members "
      "GROUP BY source ORDER BY source",
      now());
  std::vector<Source> found;
  while (rows.executeStep()) {
    found.push_back({rows.getColumn(0).getString(), rows.getColumn(1).getInt64()});
  }
  return found;
}

bool is_blocked(Transaction& transaction, const std::string& member) {
  return transaction.finds("SELECT 1 FROM blocked WHERE member = ?", member);
}

void set_blocked(Transaction& transaction, const std::string& member, bool blocked) {
  transaction.run(
      blocked ? "INSERT OR IGNORE INTO blocked VALUES (?)" : "DELETE FROM blocked WHERE member = ?",
      member);
}

HandleClaim handle_claim_of(Transaction& transaction, const std::optional<std::string>& handle,
                            const std::string& member) {
  if (!handle) return HandleClaim::none;
  // An approval that was cut short may have its commit already, so it holds the handle too.
  const std::optional<std::int64_t> is_owner = transaction.number(
      "SELECT member = ?2 FROM handles WHERE handle = ?1 UNION ALL "
      "SELECT 0 FROM submissions WHERE state = 'publishing' AND github = ?1 AND member != ?2",
      *handle, member);
  if (!is_owner) return HandleClaim::first;
  return *is_owner != 0 ? HandleClaim::own : HandleClaim::taken;
}

void require_own_handle(Transaction& transaction, const std::optional<std::string>& handle,
                        const std::string& member) {
  if (handle_claim_of(transaction, handle, member) != HandleClaim::taken) return;
  throw Refusal{Problem::handle_taken,
                "the GitHub handle " + handle.value() +
                    " belongs to another member; change submitter.github in the results, or have "
                    "the operator release the handle"};
}

void grant_handle(Transaction& transaction, const std::string& handle, const std::string& member) {
  transaction.run("INSERT OR IGNORE INTO handles VALUES (?, ?)", handle, member);
}

bool release_handle(Store& store, const std::string& handle) {
  Transaction transaction{store, Transaction::write};
  const int released = transaction.run("DELETE FROM handles WHERE handle = ?", handle);
  transaction.commit();
  return released > 0;
}

}  // namespace warpgauge::server
