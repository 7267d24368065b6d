#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpgauge::server {

struct CsvRow {
  std::size_t line = 0;
  std::vector<std::string> cells;  ///< Trimmed.

  /// Empty past the end of the row, since some programs leave out the last empty cells.
  [[nodiscard]] std::string cell(std::size_t column) const {
    return column < cells.size() ? cells[column] : "";
  }
};

struct CsvTable {
  std::vector<CsvRow> rows;                ///< Without the empty ones.
  std::optional<std::size_t> broken_line;  ///< Where a stray or unclosed quote ended the reading.
};

/// The bytes of a text file as UTF-8, without a byte-order mark and with plain spaces.
std::string to_utf8(std::string_view bytes);

CsvTable read_csv(std::string_view text, char separator);

}  // namespace warpgauge::server
