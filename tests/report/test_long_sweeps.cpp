// Long sweeps in the text and Markdown reports, on made-up metrics.
#include <doctest/doctest.h>

#include "report/sweeps.hpp"

using namespace warpgauge;

namespace {

/// The sweep's tables, for points at 1, 2, 3... of the axis.
Document document_of(const std::string& axis, const std::vector<double>& values) {
  const MetricSpec spec{.key = "speed", .unit = "TFLOP/s", .axis = axis, .family = "Speed"};
  Metric metric;
  for (const double value : values)
    metric.points.push_back({{{axis, std::ssize(metric.points) + 1}}, value});
  Document document;
  add_sweeps(document, {{.spec = &spec, .metric = &metric}});
  return document;
}

Row only_row(const Document& document) {
  REQUIRE(document.size() == 2);
  REQUIRE(std::get<Table>(document.back()).rows.size() == 1);
  return std::get<Table>(document.back()).rows.front();
}

}  // namespace

TEST_CASE("a thousand points over time are one row, in which a dip of one second shows") {
  std::vector<double> values(1000, 700);
  values[0] = 800;
  values[499] = 100;
  const Document document = document_of(kTimeAxis, values);
  CHECK(only_row(document) ==
        Row{"speed", "TFLOP/s", "100 at 500 s", "700", "800 at 1 s", "█▇▇▇▇▇▇▇▇▇▇▁▇▇▇▇▇▇▇▇▇▇▇▇"});
  CHECK(width_of(std::get<Table>(document.back())) <= kTerminalColumns);
  CHECK(document_markdown(document).find("1 s to 1000 s") != std::string::npos);
}

TEST_CASE("SMs that differ by a fraction of a percent are a level line") {
  std::vector<double> values(12, 1);
  values[3] = 1.003;
  values[4] = 0.997;
  const Row row = only_row(document_of(kSmAxis, values));
  CHECK(row[4] == "1.003 at SM 4");
  CHECK((row[5] == "▄▄▄▄▄▄▄▄▄▄▄▄" || row[5] == "▅▅▅▅▅▅▅▅▅▅▅▅"));
}

TEST_CASE("a count that stays 0 lies at the bottom, and has no place of its highest value") {
  CHECK(only_row(document_of(kTimeAxis, std::vector<double>(11, 0))) ==
        Row{"speed", "TFLOP/s", "0", "0", "0", "▁▁▁▁▁▁▁▁▁▁▁"});
}

TEST_CASE("a sweep along another axis stays a table, and so does a short one") {
  CHECK(document_of("word", std::vector<double>(80, 1)).size() > 2);
  CHECK(only_row(document_of(kTimeAxis, {5, 6, 7})) == Row{"speed", "5", "6", "7"});
}
