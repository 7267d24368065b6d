#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "server/clock.hpp"
#include "server/mail/address.hpp"
#include "server/members/import_rule.hpp"

namespace warpgauge::server {

/// Each member, with the end of the subscription if it has one.
using Subscriptions = std::map<Address, std::optional<UnixTime>>;

struct MemberList {
  Subscriptions members;
  std::string rule;                         ///< The rule that chose them, in words.
  std::vector<std::string> status_columns;  ///< The file's columns about a subscription's state.
  std::vector<std::string> warnings;
  // The rows that were skipped.
  std::size_t inactive = 0;
  std::size_t expired = 0;
  std::size_t repeated = 0;
  std::vector<std::size_t> rows_without_address;

  [[nodiscard]] std::size_t skipped() const {
    return inactive + expired + repeated + rows_without_address.size();
  }
};

/// Reads a plain list of addresses, a table with an email column, or Substack's export. Throws
/// Error for a file that is damaged, ambiguous, without members or in need of a rule. No message
/// quotes an address.
MemberList parse_member_list(std::string_view bytes, UnixTime present, const ImportRule& rule = {});
MemberList read_member_list(const std::filesystem::path& path, const ImportRule& rule);

}  // namespace warpgauge::server
