#include "server/members/member_list.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "server/members/cells.hpp"
#include "server/members/csv.hpp"
#include "server/members/dates.hpp"
#include "server/members/row_filter.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpgauge::server {
namespace {

constexpr std::size_t kLargestListBytes = 64'000'000;
constexpr std::size_t kMostTitleRows = 5;

constexpr std::string_view kEmail[] = {"email",          "e-mail", "email-address", "emailaddress",
                                       "e-mail-address", "emails", "mail"};

Error fault(const CsvRow& row, const std::string& cause) {
  return Error{fmt::format("row {}: {}", row.line, cause)};
}

/// Takes "Name <address>" too, as a mail program copies it.
std::optional<Address> address_in(std::string_view cell) {
  const std::size_t open = cell.rfind('<');
  if (open != std::string_view::npos && cell.ends_with('>')) {
    cell = cell.substr(open + 1, cell.size() - open - 2);
  }
  return cell.starts_with('#') ? std::nullopt : Address::parse(cell);
}

bool has_address(const CsvRow& row) {
  return std::ranges::any_of(row.cells,
                             [](const std::string& cell) { return address_in(cell).has_value(); });
}

/// The last row to name an email column before the addresses begin. Those above it are a title.
const CsvRow* header_of(const CsvTable& table) {
  const CsvRow* header = nullptr;
  for (const CsvRow& row : table.rows) {
    if (header != nullptr && has_address(row)) break;
    const auto names_email = [](const std::string& cell) { return is_one_of(kEmail, cell); };
    if (std::ranges::any_of(row.cells, names_email)) header = &row;
  }
  return header;
}

/// Read with the separator that gives the widest header or, without one, the most addresses.
CsvTable read_with_best_separator(const std::string& text) {
  CsvTable best;
  std::pair<std::size_t, std::ptrdiff_t> best_score{0, -1};
  for (const char separator : {',', ';', '\t', '|'}) {
    if (separator != ',' && text.find(separator) == std::string::npos) continue;
    CsvTable table = read_csv(text, separator);
    const CsvRow* const header = header_of(table);
    const std::pair score{header ? header->cells.size() : 0,
                          std::ranges::count_if(table.rows, has_address)};
    if (score <= best_score) continue;
    best = std::move(table);
    best_score = score;
  }
  if (best.broken_line) {
    throw fault({*best.broken_line}, "a quote is stray or never closed; export the list again");
  }
  return best;
}

void add(MemberList& list, const Address& address, std::optional<UnixTime> expires_at) {
  const auto [entry, is_new] = list.members.emplace(address, expires_at);
  if (is_new) return;
  ++list.repeated;
  if (entry->second && (!expires_at || expires_at > entry->second)) entry->second = expires_at;
}

MemberList read_plain(const CsvTable& table) {
  MemberList list{.rule = "every address counts"};
  for (const CsvRow& row : table.rows) {
    if (row.cells.front().starts_with('#')) continue;
    if (!has_address(row)) {
      list.rows_without_address.push_back(row.line);
      continue;
    }
    for (const std::string& cell : row.cells) {
      if (const std::optional<Address> address = address_in(cell)) {
        add(list, *address, std::nullopt);
      } else if (!cell.empty()) {
        // The other cells may well say that this subscription has ended.
        throw fault(row, "several columns, but no header; add one that names the email column");
      }
    }
  }
  return list;
}

bool is_active(const CsvRow& row, std::size_t column) {
  const std::string cell = row.cell(column);
  if (is_blank(cell)) return false;
  if (const std::optional<bool> active = boolean_in(cell)) return *active;
  throw fault(row, "expected true or false under active_subscription, found " + quoted_cell(cell));
}

/// Reads the dates of one column. A date such as 31/01/2027 shows that the day comes first, which
/// settles the column's ambiguous dates, such as 01/02/2027.
class ExpiryColumn {
 public:
  ExpiryColumn(std::span<const CsvRow> rows, std::size_t column, UnixTime present)
      : column_(column), present_(present) {
    for (const CsvRow& row : rows) {
      const DateReadings date = read_date(row.cell(column));
      day_first_ |= date.day_first && !date.month_first;
      month_first_ |= date.month_first && !date.day_first;
    }
  }

  [[nodiscard]] std::optional<UnixTime> of(const CsvRow& row) const {
    const std::string cell = row.cell(column_);
    if (is_blank(cell)) return std::nullopt;
    const auto [day_first, month_first] = read_date(cell);
    if (!day_first && !month_first) {
      throw fault(row,
                  "expected a date such as 2027-01-31 as the expiry, found " + quoted_cell(cell));
    }
    if (!day_first || !month_first) return day_first ? day_first : month_first;
    if (day_first_ != month_first_) return day_first_ ? day_first : month_first;
    if ((*day_first > present_) == (*month_first > present_))
      return std::max(day_first, month_first);
    throw fault(row, "the expiry " + quoted_cell(cell) +
                         " is ambiguous: it has passed or not, as the day or the month comes "
                         "first; save the dates as 2027-01-31");
  }

 private:
  std::size_t column_;
  UnixTime present_;
  bool day_first_ = false;
  bool month_first_ = false;
};

MemberList read_table(const CsvRow& header, std::span<const CsvRow> rows, const ImportRule& rule,
                      UnixTime present) {
  const std::size_t email = column_of(kEmail, header).value();
  const RowFilter filter{rule, header, rows};
  const std::optional<std::size_t> active = filter.active_column;
  std::optional<ExpiryColumn> expiry;
  if (filter.expiry_column) expiry.emplace(rows, *filter.expiry_column, present);
  MemberList list{.rule = filter.description(),
                  .status_columns = filter.status_columns,
                  .warnings = filter.warnings};
  for (const CsvRow& row : rows) {
    const std::optional<Address> address = address_in(row.cell(email));
    if (!address) {
      list.rows_without_address.push_back(row.line);
    } else if (!filter.accepts(row) || (active && !is_active(row, *active))) {
      ++list.inactive;
    } else if (const auto end = expiry ? expiry->of(row) : std::nullopt; end && *end <= present) {
      ++list.expired;
    } else {
      add(list, *address, end);
    }
  }
  return list;
}

MemberList read_text(const std::string& text, const ImportRule& rule, UnixTime present) {
  if (text.find('\0') != std::string::npos) {
    throw Error{"it is not a text file; save the list as CSV in UTF-8"};
  }
  const CsvTable table = read_with_best_separator(text);
  const CsvRow* const header = header_of(table);
  if (header == nullptr) {
    MemberList list = read_plain(table);
    if (list.members.empty() || rule.all_rows || !rule.has_choice()) return list;
    throw Error{std::string{"the rule needs columns, but this is a plain list of addresses.\n"} +
                kHowToGiveARule};
  }
  const CsvRow& last = table.rows.back();
  if (last.cells.size() < header->cells.size() && !text.ends_with('\n') && !text.ends_with('\r')) {
    throw fault(last, "the file ends in the middle of this row; export the list again");
  }
  return read_table(*header, {header + 1, &last + 1}, rule, present);
}

/// Refuses an error page or an empty export, which would otherwise remove every member.
void require_members(const MemberList& list) {
  if (list.members.empty()) {
    std::vector<std::string> rule_and_warnings = list.warnings;
    rule_and_warnings.insert(rule_and_warnings.begin(), list.rule);
    throw Error{
        list.inactive + list.expired > 0
            ? "none of its subscriptions is active, by the rule that " +
                  joined(rule_and_warnings, "; ") + ". To empty a source, use `members drop`"
            : "it holds no addresses; expected one a line, or a table with an email column"};
  }
  const std::size_t unread = list.rows_without_address.size();
  if (unread > kMostTitleRows && 2 * unread > list.members.size() + list.skipped()) {
    throw Error{"most of its rows hold no address; check that this is the list of members"};
  }
}

}  // namespace

MemberList parse_member_list(std::string_view bytes, UnixTime present, const ImportRule& rule) {
  if (bytes.size() > kLargestListBytes) {
    throw Error{"it is larger than 64 MB; split it into several sources"};
  }
  MemberList list = read_text(to_utf8(bytes), rule, present);
  require_members(list);
  return list;
}

MemberList read_member_list(const std::filesystem::path& path, const ImportRule& rule) {
  const std::string bytes = read_file(path, kLargestListBytes);
  try {
    return parse_member_list(bytes, now(), rule);
  } catch (const Error& error) {
    throw Error{fmt::format("{}: {}. Nothing was changed", path.string(), error.what())};
  }
}

}  // namespace warpgauge::server
