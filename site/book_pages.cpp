#include <algorithm>

#include "kit/spec/registry.hpp"
#include "report/table.hpp"
#include "site/pages.hpp"
#include "site/views.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace warpgauge::site {
namespace {

struct BookRow {
  std::string label;
  std::vector<std::optional<double>> values;
  std::string source;
  const Processor* gpu = nullptr;  ///< Null for a fixed row.
};

using NumberFormat = std::string (*)(double);

std::string unit_of(const BookTable& table, const BookColumn& column) {
  const MetricSpec& metric = metric_of(table, column);
  return column.at.empty() ? metric.unit : metric.point_unit.value_or(metric.unit);
}

BookRow fixed_row(const BookTable& table, const FixedRow& fixed) {
  BookRow row{.label = fixed.label + (fixed.note ? " (" + *fixed.note + ")" : ""),
              .source = "Measured by another program: " + fixed.source};
  for (const BookColumn& column : table.columns) {
    const auto value = fixed.values.find(column.heading);
    row.values.push_back(value == fixed.values.end() ? std::nullopt : std::optional{value->second});
  }
  return row;
}

/// Empty if the GPU has none of the table's figures.
std::optional<BookRow> measured_row(const BookTable& table, const Processor& gpu) {
  BookRow row{.label = gpu.label, .gpu = &gpu};
  std::int64_t runs = 0;
  for (const BookColumn& column : table.columns) {
    const Cell* const cell = gpu.group->find(metric_of(table, column));
    const Summary* const summary = cell ? summary_for(column, *cell) : nullptr;
    row.values.push_back(summary ? std::optional{summary->median} : std::nullopt);
    if (summary != nullptr) runs = std::max(runs, summary->count);
  }
  if (runs == 0) return std::nullopt;
  row.source = "warpgauge, " + count_text(runs, "run");
  return row;
}

/// A mistyped point would otherwise make an empty column. Only the runs can tell which there are.
void require_measured(const BookTable& table, const BookColumn& column, const Record& record) {
  bool has_metric = false;
  for (const Group& gpu : record.gpus) {
    const Cell* const cell = gpu.find(metric_of(table, column));
    if (cell != nullptr && summary_for(column, *cell) != nullptr) return;
    has_metric = has_metric || cell != nullptr;
  }
  if (!has_metric) return;
  throw Error{"book table " + table.name + ": no run has " + column.metric + " with " +
              printable(column.statistic.value_or(to_text(column.at))) +
              ". `warpgauge report` shows the points and statistics that a run has"};
}

/// History first, so the GPUs on record follow from the oldest generation up.
std::vector<BookRow> rows_of(const BookTable& table, const Catalog& catalog) {
  std::vector<BookRow> rows;
  rows.reserve(table.fixed_rows.size());
  for (const FixedRow& fixed : table.fixed_rows) rows.push_back(fixed_row(table, fixed));
  std::vector<const Processor*> gpus = catalog.all(Kind::gpu);
  std::ranges::reverse(gpus);
  for (const Processor* gpu : gpus) {
    if (auto row = measured_row(table, *gpu)) rows.push_back(std::move(*row));
  }
  return rows;
}

/// A published figure keeps the digits that it was published with.
std::string value_text(const BookRow& row, std::size_t column, NumberFormat format) {
  const std::optional<double>& value = row.values[column];
  return value ? (row.gpu ? format : exact_text)(*value) : "";
}

Table plain_table(const BookTable& table, const std::vector<BookRow>& rows, NumberFormat format) {
  Table plain{.columns = {{"GPU", Align::left}}};
  for (const BookColumn& column : table.columns) {
    const std::string unit = unit_of(table, column);
    plain.columns.push_back({column.heading + (unit.empty() ? "" : " (" + unit + ")")});
  }
  plain.columns.push_back({"Source", Align::left});
  for (const BookRow& row : rows) {
    Row& cells = plain.rows.emplace_back(Row{row.label});
    for (std::size_t i = 0; i < row.values.size(); ++i) cells.push_back(value_text(row, i, format));
    cells.push_back(row.source);
  }
  return plain;
}

/// A metric's direction does not hold for its deviation, or for points in another unit.
Value direction_view(const BookTable& table, const BookColumn& column) {
  const MetricSpec& metric = metric_of(table, column);
  if (metric.better == Better::neither) return false;
  if (column.statistic == "deviation" || unit_of(table, column) != metric.unit) return false;
  return direction_of(metric);
}

View row_view(const BookTable& table, const Suite& suite, const BookRow& row) {
  List cells;
  for (std::size_t i = 0; i < row.values.size(); ++i) {
    const SuiteMetric figure{&suite, &metric_of(table, table.columns[i])};
    cells.emplace_back(View{{"value", if_any(value_text(row, i, number_text))},
                            {"href", row.gpu ? Value{runs_href(*row.gpu, figure)} : Value{false}}});
  }
  return {{"label", row.label},
          {"folder", row.gpu ? Value{folder_of(*row.gpu)} : Value{false}},
          {"source", row.source},
          {"cells", cells}};
}

void write_book_table(const Site& site, const BookTable& table, const std::vector<BookRow>& rows) {
  const std::string stem = "tables/" + table.name;
  site.staging.write(stem + ".csv", table_csv(plain_table(table, rows, exact_text)));
  site.staging.write(stem + ".md", "**" + markdown_escaped(table.title) + "**\n\n" +
                                       table_markdown(plain_table(table, rows, number_text)) +
                                       "\n" + markdown_escaped(table.description) + "\n");
  const Suite suite = suite_of(*find_suite(table.suite, table.revision));
  List columns, row_views;
  for (const BookColumn& column : table.columns) {
    columns.emplace_back(View{{"heading", column.heading},
                              {"unit", unit_of(table, column)},
                              {"direction", direction_view(table, column)}});
  }
  for (const BookRow& row : rows) row_views.emplace_back(row_view(table, suite, row));
  site.write({.path = stem + "/index.html",
              .content = "book_table",
              .title = table.title,
              .description = table.description,
              .view = {{"name", table.name},
                       {"columns", columns},
                       {"has_rows", !rows.empty()},
                       {"rows", row_views}}});
}

}  // namespace

void write_book_tables(const Site& site, const std::vector<BookTable>& tables) {
  List entries;
  for (const BookTable& table : tables) {
    for (const BookColumn& column : table.columns) require_measured(table, column, site.record);
    const std::vector<BookRow> rows = rows_of(table, site.catalog);
    write_book_table(site, table, rows);
    entries.emplace_back(View{{"name", table.name},
                              {"title", table.title},
                              {"description", table.description},
                              {"count", count_text(std::ssize(rows), "row")}});
  }
  site.write({.path = "tables/index.html",
              .content = "book_tables",
              .title = "Book tables",
              .description = "Tables that gain a row with each GPU on record.",
              .view = {{"tables", entries}}});
}

}  // namespace warpgauge::site
