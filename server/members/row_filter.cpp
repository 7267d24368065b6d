#include "server/members/row_filter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>

#include "server/members/cells.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace warpgauge::server {
namespace {

constexpr std::string_view kActive[] = {"active-subscription", "activesubscription"};
constexpr std::string_view kExpiry[] = {"expiry"};
/// Substack's export has these beside `active_subscription`, which alone says who counts.
constexpr std::string_view kBesideActive[] = {"plan", "first-payment-at", "firstpaymentat"};

std::optional<std::size_t> find_column(const CsvRow& header, std::string_view name,
                                       const std::function<bool(const std::string&)>& matches) {
  if (std::ranges::count_if(header.cells, matches) > 1) {
    throw Error{fmt::format("row {}: two columns are named {}; keep one", header.line, name)};
  }
  const auto found = std::ranges::find_if(header.cells, matches);
  if (found == header.cells.end()) return std::nullopt;
  return static_cast<std::size_t>(found - header.cells.begin());
}

std::string quoted_cells(std::vector<std::string> cells, std::string_view separator) {
  for (std::string& cell : cells) cell = cell.empty() ? "empty" : quoted_cell(cell);
  return joined(cells, separator);
}

std::size_t required_column(const CsvRow& header, const std::string& name) {
  const auto column = find_column(header, name, std::bind_front(is_same_column, name));
  if (column) return *column;
  throw Error{fmt::format("the rule needs a column {}, but the columns are {}.\n{}",
                          quoted_cell(name), quoted_cells(header.cells, ", "), kHowToGiveARule)};
}

/// `"Paid" in 2 rows, empty in 1 row`, the most frequent first.
std::string values_text(std::span<const CsvRow> rows, std::size_t column) {
  constexpr std::size_t kMostShown = 6;
  std::map<std::string, std::int64_t> counts;
  for (const CsvRow& row : rows) ++counts[quoted_cells({row.cell(column)}, "")];
  std::multimap<std::int64_t, std::string, std::greater<>> by_count;
  for (const auto& [value, count] : counts) by_count.emplace(count, value);
  std::vector<std::string> parts;
  for (const auto& [count, value] : by_count) {
    if (parts.size() == kMostShown) return joined(parts, ", ") + ", and more";
    parts.push_back(value + " in " + count_text(count, "row"));
  }
  return joined(parts, ", ");
}

}  // namespace

std::optional<std::size_t> column_of(Words names, const CsvRow& header) {
  return find_column(header, names[0], std::bind_front(is_one_of, names));
}

RowFilter::RowFilter(const ImportRule& rule, const CsvRow& header, std::span<const CsvRow> rows)
    : header_(header) {
  for (const Condition& condition : rule.conditions) {
    add_condition(condition);
    const std::size_t column = required_column(header, condition.column);
    const auto has_value = [&](const CsvRow& row) {
      return is_same_value(row.cell(column), condition.value);
    };
    // An unwanted value that the export has renamed would let its rows in, on any later day too.
    if ((!rule.is_new && !condition.negated) || std::ranges::any_of(rows, has_value)) continue;
    warnings.push_back(fmt::format("no row has {} under {}; it has {}",
                                   quoted_cell(condition.value), quoted_cell(header.cells[column]),
                                   values_text(rows, column)));
  }
  if (!rule.all_rows) {
    active_column = column_of(kActive, header);
    if (active_column && is_tested(*active_column)) active_column.reset();
    expiry_column = rule.expiry_column ? required_column(header, *rule.expiry_column)
                                       : column_of(kExpiry, header);
  }
  std::ranges::copy_if(header.cells, std::back_inserter(status_columns), is_status_column);
  if (rule.is_new) return;

  std::string unknown;
  for (const std::size_t column : unused_status_columns()) {
    const std::string& name = header.cells[column];
    if (std::ranges::any_of(rule.seen_columns, std::bind_front(is_same_column, name))) continue;
    unknown += fmt::format("{}: {}\n", quoted_cell(name), values_text(rows, column));
  }
  if (unknown.empty()) return;
  throw Error{fmt::format("it has columns that may say who is a member, and that {}:\n{}{}",
                          rule.has_choice() ? "were not there when this source's rule was given"
                                            : "the import does not know",
                          unknown, kHowToGiveARule)};
}

void RowFilter::add_condition(const Condition& condition) {
  const std::size_t column = required_column(header_, condition.column);
  if (!is_tested(column)) tests_.push_back({column});
  ColumnTest& test = *std::ranges::find(tests_, column, &ColumnTest::column);
  (condition.negated ? test.unwanted : test.wanted).push_back(condition.value);
}

bool RowFilter::is_tested(std::size_t column) const {
  return std::ranges::count(tests_, column, &ColumnTest::column) > 0;
}

std::vector<std::size_t> RowFilter::unused_status_columns() const {
  std::vector<std::size_t> unused;
  for (std::size_t column = 0; column < header_.cells.size(); ++column) {
    const std::string& name = header_.cells[column];
    const bool is_used = column == active_column || column == expiry_column || is_tested(column) ||
                         (active_column && is_one_of(kBesideActive, name));
    if (is_status_column(name) && !is_used) unused.push_back(column);
  }
  return unused;
}

bool RowFilter::accepts(const CsvRow& row) const {
  return std::ranges::all_of(tests_, [&row](const ColumnTest& test) {
    const auto is_cell = std::bind_front(is_same_value, row.cell(test.column));
    return (test.wanted.empty() || std::ranges::any_of(test.wanted, is_cell)) &&
           std::ranges::none_of(test.unwanted, is_cell);
  });
}

std::string RowFilter::description() const {
  const auto name = [this](std::size_t column) { return quoted_cell(header_.cells[column]); };
  std::vector<std::string> parts;
  if (active_column) parts.push_back(name(*active_column) + " is true");
  for (const auto& [column, wanted, unwanted] : tests_) {
    if (!wanted.empty()) parts.push_back(name(column) + " is " + quoted_cells(wanted, " or "));
    if (!unwanted.empty()) {
      parts.push_back(name(column) + " is not " + quoted_cells(unwanted, " or "));
    }
  }
  if (expiry_column) parts.push_back(name(*expiry_column) + " has not passed");
  std::vector<std::string> unused;
  for (const std::size_t column : unused_status_columns()) unused.push_back(name(column));
  return (parts.empty() ? "every row counts" : "a row counts if " + joined(parts, " and ")) +
         (unused.empty() ? "" : "; not used: " + joined(unused, ", "));
}

}  // namespace warpgauge::server
