// Which rows of a members' table count, where the operator has to say so.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/storage/store.hpp"

namespace warpgauge::server {

/// COLUMN=VALUE or COLUMN!=VALUE.
struct Condition {
  std::string column;
  std::string value;
  bool negated = false;
};

/// Throws UsageError.
Condition parse_condition(const std::string& typed);

/// Without any choice, this is the built-in rule: the columns `active_subscription` and `expiry`.
struct ImportRule {
  /// In each column that has conditions, a row must match one `=`, if there is any, and no `!=`.
  std::vector<Condition> conditions;
  std::optional<std::string> expiry_column;
  bool all_rows = false;

  /// The operator made this rule for the file at hand, and so has seen all of its columns.
  bool is_new = false;
  /// Otherwise, the status columns of the file for which the rule was made.
  std::vector<std::string> seen_columns;

  [[nodiscard]] bool has_choice() const { return all_rows || expiry_column || !conditions.empty(); }
};

/// The built-in rule if the source has none of its own.
ImportRule load_rule(Store& store, const std::string& source);

/// Saving the built-in rule forgets the source's own.
void save_rule(Transaction& transaction, const std::string& source, const ImportRule& rule);

}  // namespace warpgauge::server
