// Who may submit, and who owns each GitHub handle. A `member` is the digest of an email address.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "server/mail/address.hpp"
#include "server/members/member_list.hpp"
#include "server/storage/store.hpp"

namespace warpgauge::server {

enum class Admission { members, anyone };

std::string member_of(const Store& store, const Address& address);

bool may_submit(Transaction& transaction, const std::string& member, Admission admission);

struct SourceChange {
  std::int64_t added = 0;
  std::int64_t removed = 0;
  std::int64_t new_expiry = 0;  ///< Members who stay, with another end of their subscription.
};

/// What `replace_source` would do.
SourceChange compare_with_source(Store& store, const std::string& source,
                                 const Subscriptions& list);

/// Replaces the members and the rule of a source, in one transaction.
SourceChange replace_source(Store& store, const std::string& source, const Subscriptions& list,
                            const ImportRule& rule);

struct Source {
  std::string name;
  std::int64_t members = 0;
};

std::vector<Source> sources(Store& store);

bool is_blocked(Transaction& transaction, const std::string& member);
void set_blocked(Transaction& transaction, const std::string& member, bool blocked);

enum class HandleClaim {
  none,   ///< The run names no GitHub handle.
  first,  ///< The handle has no owner yet.
  own,    ///< It belongs to the member who submitted the run.
  taken,  ///< It belongs to another member.
};

HandleClaim handle_claim_of(Transaction& transaction, const std::optional<std::string>& handle,
                            const std::string& member);

/// Throws Refusal if the handle is another member's.
void require_own_handle(Transaction& transaction, const std::optional<std::string>& handle,
                        const std::string& member);

/// Gives a handle to this member unless it has an owner.
void grant_handle(Transaction& transaction, const std::string& handle, const std::string& member);

/// False if the handle had no owner.
bool release_handle(Store& store, const std::string& handle);

}  // namespace warpgauge::server
