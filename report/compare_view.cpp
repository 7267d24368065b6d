#include "report/compare_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "analysis/labels.hpp"
#include "support/numbers.hpp"

namespace warpgauge {
namespace {

bool is_past_noise(const Pair& pair) {
  return pair.a && pair.b && pair.change != Change::same;
}

Row pair_row(std::string label, const Pair& pair, const std::string& unit) {
  constexpr std::array kMarks{"", "* better", "* worse", "* different", "only in A", "only in B"};
  return {std::move(label),
          pair.a ? number_text(*pair.a) : "-",
          pair.b ? number_text(*pair.b) : "-",
          unit,
          pair.ratio ? fmt::format("{:.3f}", *pair.ratio) : "",
          percent_text(pair.noise_percent),
          kMarks.at(static_cast<std::size_t>(pair.change))};
}

void add_metric(Table& table, const MetricPair& metric, bool with_points) {
  Row& row = table.rows.emplace_back(pair_row(metric.spec->key, metric.value, metric.spec->unit));
  if (with_points) {
    for (const auto& [at, value] : metric.points) {
      table.rows.push_back(pair_row("  " + point_label(at), value,
                                    metric.spec->point_unit.value_or(metric.spec->unit)));
    }
    return;
  }
  // A curve can move while the point that stands for it does not.
  const auto moved = std::ranges::count_if(metric.points, is_past_noise, &PointPair::value);
  if (moved > 0 && !is_past_noise(metric.value)) {
    row.back() = fmt::format("differs at {} of {} points", moved, metric.points.size());
  }
}

void add_suite(Document& document, const SuitePair& suite, bool with_points) {
  document.emplace_back(Heading{2, suite.spec->name + ": " + suite.spec->summary});
  for (const std::string& remark : suite.remarks) document.emplace_back(Paragraph{remark});
  Table table{{{"Metric", Align::left},
               {"A"},
               {"B"},
               {"Unit", Align::left},
               {"B / A"},
               {"Noise"},
               {"B is", Align::left}}};
  for (const MetricPair& metric : suite.metrics) add_metric(table, metric, with_points);
  if (!table.rows.empty()) document.emplace_back(without_empty_columns(std::move(table)));
}

Table machines_table(const std::vector<FactPair>& facts) {
  Table table{
      {{"", Align::left}, {"Machine", Align::left}, {"A", Align::left}, {"B", Align::left}}};
  for (const auto& [key, label, a, b] : facts) {
    table.rows.push_back({a == b ? "" : "*", std::string{label}, a.value_or("-"), b.value_or("-")});
  }
  return without_empty_columns(std::move(table));
}

std::string tally(const Comparison& comparison) {
  std::map<Change, std::int64_t> counts;
  std::int64_t shared = 0;
  for (const SuitePair& suite : comparison.suites) {
    for (const MetricPair& metric : suite.metrics) {
      ++counts[metric.value.change];
      if (metric.value.a && metric.value.b) ++shared;
    }
  }
  if (shared == 0) return "The runs have no figure in common.";
  return fmt::format(
      "Of {} in both runs, B has {} better, {} worse, {} just different and {} within the noise. "
      "A * marks a difference between the machines, or one that exceeds the noise.",
      count_text(shared, "figure"), counts[Change::better], counts[Change::worse],
      counts[Change::different], counts[Change::same]);
}

}  // namespace

Document comparison_document(const Comparison& comparison, bool with_points) {
  Document document{Heading{1, "A: run " + comparison.a_id + "    B: run " + comparison.b_id},
                    machines_table(comparison.facts)};
  for (const SuitePair& suite : comparison.suites) add_suite(document, suite, with_points);
  document.emplace_back(Paragraph{tally(comparison)});
  return document;
}

}  // namespace warpgauge
