// What the cells of a members' table mean, however a spreadsheet has saved them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace warpgauge::server {

using Words = std::span<const std::string_view>;

/// The words are in lower case, with a hyphen for any punctuation or space in the cell.
bool is_one_of(Words words, const std::string& cell);

/// Empty, or a word for nothing such as "null" or "n/a".
bool is_blank(const std::string& cell);

/// Empty if the cell is neither true nor false.
std::optional<bool> boolean_in(const std::string& cell);

/// Whatever their letter case: "Paid" and "PAID", "true" and "WAHR", "5" and "5,00", two blanks.
bool is_same_value(const std::string& a, const std::string& b);

/// Whatever their letter case and punctuation: "Patron Status" and "patron_status".
bool is_same_column(const std::string& a, const std::string& b);

/// Whether a column's name is about a plan, type, status, payment, cancellation or expiry.
bool is_status_column(const std::string& name);

/// A cell in quotes, for a message. An email address is never shown.
std::string quoted_cell(const std::string& cell);

}  // namespace warpgauge::server
