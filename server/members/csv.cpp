#include "server/members/csv.hpp"

#include <csv.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "support/text.hpp"

namespace warpgauge::server {
namespace {

struct Reading {
  CsvTable table;
  CsvRow row{.line = 1};
  int last_end = 0;
};

void add_cell(void* bytes, std::size_t size, void* state) {
  const std::string_view cell{static_cast<const char*>(bytes), size};
  static_cast<Reading*>(state)->row.cells.emplace_back(trimmed(cell));
}

void end_row(int end, void* state) {
  Reading& reading = *static_cast<Reading*>(state);
  const bool is_second_half = reading.last_end == '\r' && end == '\n' && reading.row.cells.empty();
  reading.last_end = end;
  if (is_second_half) return;
  CsvRow row = std::exchange(reading.row, {.line = reading.row.line + 1});
  if (!std::ranges::all_of(row.cells, &std::string::empty)) {
    reading.table.rows.push_back(std::move(row));
  }
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  const auto size = static_cast<std::int32_t>(bytes.size());
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark = 0;
  const char* const encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark, &status);
  std::string text;
  return icu::UnicodeString{bytes.data() + mark, size - mark, encoding ? encoding : "UTF-8"}
      .findAndReplace(u"\u00a0", u" ")
      .findAndReplace(u"\u202f", u" ")
      .toUTF8String(text);
}

CsvTable read_csv(std::string_view text, char separator) {
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner{&parser, csv_free};
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  // By default libcsv strips tabs too, which may be the separator.
  csv_set_space_func(&parser, [](unsigned char letter) { return letter == ' ' ? 1 : 0; });
  Reading reading;
  if (csv_parse(&parser, text.data(), text.size(), add_cell, end_row, &reading) != text.size() ||
      csv_fini(&parser, add_cell, end_row, &reading) != 0) {
    reading.table.broken_line = reading.row.line;
  }
  return std::move(reading.table);
}

}  // namespace warpgauge::server
