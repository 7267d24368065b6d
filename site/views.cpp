#include "site/views.hpp"

#include <algorithm>

#include "hardware/limits.hpp"
#include "site/roofline.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace warpgauge::site {
namespace {

Value range_view(const Summary& summary) {
  return summary.count > 1 ? Value{range_text(summary.min, summary.max)} : Value{false};
}

Value matrix_cell(const Processor& processor, const SuiteMetric& figure) {
  const Cell* const cell = processor.group->find(*figure.metric);
  if (cell == nullptr) return View{{"value", false}};
  return View{{"value", number_text(cell->value.median)},
              {"href", runs_href(processor, figure)},
              {"runs", count_text(cell->value.count, "run")},
              {"range", range_view(cell->value)}};
}

View matrix_row(const Processor& processor, const std::vector<SuiteMetric>& figures) {
  List cells;
  for (const SuiteMetric& figure : figures) cells.push_back(matrix_cell(processor, figure));
  return {{"label", processor.label}, {"folder", folder_of(processor)}, {"cells", cells}};
}

/// "mean 13.10, p95 20.00, p99 24.00".
std::string tail_text(const Cell& cell) {
  std::vector<std::string> parts;
  for (const std::string name : {"mean", "p95", "p99", "max"}) {
    const auto found = std::ranges::find(cell.distribution, name, &StatisticSummary::name);
    if (found != cell.distribution.end())
      parts.push_back(name + " " + number_text(found->value.median));
  }
  return joined(parts, ", ");
}

Value peak_view(const MetricSpec& metric, const Cell& cell) {
  if (!cell.peak || !cell.percent_of_peak) return false;
  return View{{"percent", percent_text(*cell.percent_of_peak)},
              {"limit", quantity_text(*cell.peak, metric.unit)},
              {"basis", metric.bound.basis}};
}

View figure_view(const SuiteMetric& figure, const Cell& cell, const Processor* processor) {
  const MetricSpec& metric = *figure.metric;
  const std::optional<double> spread = cell.runs.front().spread_percent;
  return {{"suite", figure.suite->id},
          {"key", metric.key},
          {"summary", metric.summary},
          {"unit", metric.unit},
          {"value", number_text(cell.value.median)},
          {"tail", if_any(tail_text(cell))},
          {"peak", peak_view(metric, cell)},
          {"href", processor ? Value{runs_href(*processor, figure)} : Value{false}},
          {"runs", count_text(cell.value.count, "run")},
          {"range", range_view(cell.value)},
          {"spread", spread ? Value{percent_text(*spread)} : Value{false}}};
}

List family_views(const Suite& suite, const Group& group, const Processor* processor) {
  List families;
  for (const Family& family : suite.families) {
    List rows;
    bool has_peak = false;
    for (const MetricSpec* metric : family.metrics) {
      const Cell* const cell = group.find(*metric);
      if (cell == nullptr) continue;
      rows.emplace_back(figure_view({&suite, metric}, *cell, processor));
      has_peak = has_peak || cell->peak;
    }
    if (rows.empty()) continue;
    families.emplace_back(View{{"family_id", suite.id + "-" + family.id},
                               {"family_title", family.title},
                               {"reading", reading_of(family)},
                               {"has_peak", has_peak},
                               {"rows", rows}});
  }
  return families;
}

Value run_value(const Cell& cell, std::size_t run) {
  const Contribution* const given = contribution_of(cell, run);
  return given ? Value{number_text(given->value)} : Value{false};
}

View run_view(const RunEntry& run, List values) {
  return {{"id", run.id},
          {"values", std::move(values)},
          {"day", run.started_at.substr(0, run.started_at.find('T'))},
          {"stem", stem_of(run)},
          {"credit", if_any(credit_label(run.credit))},
          {"handle", if_any(handle_of(run.credit))},
          {"platform", if_any(run.credit.platform)},
          {"cpu", cpu_label(run.host)},
          {"driver", if_any(run.gpu.driver_version)},
          {"link", if_any(link_label(run.gpu))}};
}

}  // namespace

View heading_view(const MetricSpec& metric) {
  // A long key may break after each underscore.
  List words;
  for (const std::string& word : split(metric.key, '_')) {
    words.emplace_back(View{{"word", word}, {"inner", !words.empty()}});
  }
  return {
      {"key", metric.key}, {"words", words}, {"unit", metric.unit}, {"summary", metric.summary}};
}

std::string reading_of(const Family& family) {
  const MetricSpec& first = *family.metrics.front();
  const auto all_share = [&](auto field) {
    return std::ranges::all_of(
        family.metrics, [&](const MetricSpec* metric) { return metric->*field == first.*field; });
  };
  std::vector<std::string> sentences;
  if (all_share(&MetricSpec::better) && first.better != Better::neither) {
    sentences.emplace_back(first.better == Better::higher ? "Higher is better."
                                                          : "Lower is better.");
  }
  if (all_share(&MetricSpec::subject) && first.subject != Subject::gpu) {
    sentences.emplace_back(first.subject == Subject::cpu ? "Measured on the CPU alone."
                           : first.subject == Subject::link
                               ? "Depends on the link to the host."
                               : "Depends on the host and its driver.");
  }
  return joined(sentences, " ");
}

List facts_view(const std::vector<Fact>& facts) {
  List views;
  for (const auto& [key, label, text] : facts) {
    // The name is the page's heading already.
    if (text && key != "gpu")
      views.emplace_back(View{{"label", std::string{label}}, {"text", *text}});
  }
  return views;
}

std::vector<Fact> facts_with_peaks(const Gpu& gpu) {
  const auto peak_text = [](const std::optional<Limit>& limit, std::string_view unit) {
    return limit && !limit->nominal ? std::optional{quantity_text(limit->peak, unit)}
                                    : std::nullopt;
  };
  const Limits limits = limits_of(gpu);
  std::vector<Fact> facts = gpu_facts(gpu);
  facts.push_back({"memory_peak", "Memory peak", peak_text(limits.memory_gbs, "GB/s")});
  facts.push_back({"fp32_peak", "FP32 peak", peak_text(limits.fp32_tflops, "TFLOP/s")});
  return facts;
}

Value matrix_view(const std::vector<const Processor*>& processors,
                  const std::vector<SuiteMetric>& figures) {
  List sections;
  for (auto next = processors.begin(); next != processors.end();) {
    const std::string& section = (*next)->section;
    List rows;
    for (; next != processors.end() && (*next)->section == section; ++next) {
      const auto is_measured = [&](const SuiteMetric& figure) {
        return (*next)->group->find(*figure.metric);
      };
      if (std::ranges::any_of(figures, is_measured)) rows.emplace_back(matrix_row(**next, figures));
    }
    if (!rows.empty()) sections.emplace_back(View{{"section", section}, {"rows", rows}});
  }
  if (sections.empty()) return false;

  List columns;
  for (const SuiteMetric& figure : figures) {
    View heading = heading_view(*figure.metric);
    const bool is_mixed = figures.front().suite != figures.back().suite;
    heading["suite"] = is_mixed ? Value{figure.suite->title} : Value{false};
    columns.emplace_back(heading);
  }
  return View{{"kind", processors.front()->kind == Kind::gpu ? "GPU" : "CPU"},
              {"span", std::to_string(figures.size() + 1)},
              {"columns", columns},
              {"sections", sections}};
}

View figures_view(const std::vector<Suite>& suites, const Group& group,
                  const Processor* processor) {
  List headlines, sections;
  for (const SuiteMetric& figure : headlines_of(suites)) {
    const Cell* const cell = group.find(*figure.metric);
    if (cell != nullptr) headlines.emplace_back(figure_view(figure, *cell, processor));
  }
  for (const Suite& suite : suites) {
    if (!has_figures(group, suite)) continue;
    sections.emplace_back(View{{"id", suite.id},
                               {"title", suite.title},
                               {"suite_summary", suite.spec->summary},
                               {"notes", List(suite.spec->notes.begin(), suite.spec->notes.end())},
                               {"families", family_views(suite, group, processor)}});
  }
  return {{"headlines", headlines},
          {"roofline", roofline_view(suites, group)},
          {"suites", sections},
          {"on_record", processor != nullptr}};
}

View run_table_view(const Record& record, std::span<const std::size_t> runs, const Group& group,
                    const std::vector<const MetricSpec*>& metrics) {
  List columns, rows;
  for (const MetricSpec* metric : metrics) {
    View heading = heading_view(*metric);
    heading["median"] = number_text(group.cells.at(metric).value.median);
    columns.emplace_back(heading);
  }
  for (const std::size_t run : runs) {
    List values;
    for (const MetricSpec* metric : metrics)
      values.push_back(run_value(group.cells.at(metric), run));
    rows.emplace_back(run_view(record.runs[run], std::move(values)));
  }
  return {{"columns", columns}, {"has_columns", !metrics.empty()}, {"rows", rows}};
}

}  // namespace warpgauge::site
