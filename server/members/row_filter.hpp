#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "server/members/csv.hpp"
#include "server/members/import_rule.hpp"

namespace warpgauge::server {

/// The advice that ends each message about a missing or unfitting rule.
inline constexpr const char* kHowToGiveARule =
    "Say which rows count with --where 'COLUMN=VALUE', --where 'COLUMN!=VALUE' or --expiry-column "
    "COLUMN, or that all do with --all-rows. The choice is remembered for this source, and "
    "--dry-run shows its effect";

/// An import rule, fitted to the columns of one table.
class RowFilter {
 public:
  /// Throws Error if the table lacks a column of the rule, or has a status column that neither the
  /// import knows nor the operator has seen.
  RowFilter(const ImportRule& rule, const CsvRow& header, std::span<const CsvRow> rows);

  /// Whether the row meets the rule's conditions.
  [[nodiscard]] bool accepts(const CsvRow& row) const;
  /// The rule in words, with the status columns that it leaves aside.
  [[nodiscard]] std::string description() const;

  std::optional<std::size_t> active_column;
  std::optional<std::size_t> expiry_column;
  /// Every column about a subscription's state, used or not.
  std::vector<std::string> status_columns;
  /// About conditions whose value no row has, as it may be mistyped or out of date.
  std::vector<std::string> warnings;

 private:
  struct ColumnTest {
    std::size_t column = 0;
    std::vector<std::string> wanted, unwanted;
  };

  void add_condition(const Condition& condition);
  [[nodiscard]] bool is_tested(std::size_t column) const;
  [[nodiscard]] std::vector<std::size_t> unused_status_columns() const;

  CsvRow header_;
  std::vector<ColumnTest> tests_;
};

/// The one column with one of these names. Throws Error if there are two.
std::optional<std::size_t> column_of(std::span<const std::string_view> names, const CsvRow& header);

}  // namespace warpgauge::server
