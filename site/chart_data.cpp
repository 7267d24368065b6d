#include "site/chart_data.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "analysis/labels.hpp"
#include "schema/json.hpp"
#include "site/roofline.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace warpgauge::site {
namespace {

/// JSON in ASCII with no `<`, so that nothing in it can end a script or open a comment.
std::string script_text(const Json& json) {
  std::string text;
  for (const char letter : json.dump(-1, ' ', true, Json::error_handler_t::replace)) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

std::string data_file(const Json& content) {
  return "document.currentScript.content = " + script_text(content) + ";\n";
}

/// The spec's axis, unless a run's own options swept another coordinate in its place.
std::string axis_of(const MetricSpec& metric, const Params& at) {
  return metric.axis && at.contains(*metric.axis) ? *metric.axis : at.begin()->first;
}

/// The worst that a point of the sweep may be on a healthy card.
std::optional<double> floor_of_points(const MetricSpec& metric, const Group& group) {
  if (!metric.floor || metric.point_unit) return std::nullopt;
  return metric.floor->value(machine_of(group.fingerprint));
}

Json sweep_of(const MetricSpec& metric, const std::vector<PointSummary>& points,
              const Group& group) {
  const std::string axis = axis_of(metric, points.front().at);
  std::map<Params, std::map<std::int64_t, double>> by_other_coordinates;
  for (const auto& [at, value] : points) {
    Params others = at;
    if (const auto x = others.extract(axis))
      by_other_coordinates[others][x.mapped()] = value.median;
  }
  Json curves = Json::array();
  for (const auto& [others, line] : by_other_coordinates) {
    Json xs, ys;
    for (const auto& [x, y] : line) {
      xs.push_back(x);
      ys.push_back(y);
    }
    curves.push_back({{"label", point_label(others)}, {"x", std::move(xs)}, {"y", std::move(ys)}});
  }
  const std::string label = coordinate_label(axis);
  const bool in_bytes = coordinate_text(axis, 1) == bytes_text(1);
  Json sweep{{"axis", in_bytes && label != "size" ? label + " size" : label},
             {"inBytes", in_bytes},
             {"unit", metric.point_unit.value_or(metric.unit)},
             {"curves", std::move(curves)}};
  if (axis == kTimeAxis) sweep["over"] = "time";
  if (axis == kSmAxis) {
    sweep["over"] = "sms";
    if (const auto floor = floor_of_points(metric, group)) sweep["floor"] = *floor;
  }
  return sweep;
}

std::optional<std::int64_t> percentile_of(std::string_view statistic) {
  if (statistic == "min") return 0;
  if (statistic == "max") return 100;
  return statistic.starts_with('p') ? parse_integer(statistic.substr(1)) : std::nullopt;
}

Json quantiles_of(const std::vector<StatisticSummary>& distribution) {
  Json curve{{"label", ""}};
  for (const auto& [name, value] : distribution) {
    if (const auto percent = percentile_of(name)) {
      curve["x"].push_back(value.median);
      curve["y"].push_back(*percent);
    }
  }
  return curve;
}

/// The hardware's own peak, or else a ceiling that holds on any hardware.
std::optional<double> limit_of(const MetricSpec& metric, const Cell& cell, const Group& group) {
  if (cell.peak || metric.bound.side != Bound::Side::ceiling) return cell.peak;
  // A CPU's bound only keeps out the absurd, and says nothing of the CPU at hand.
  if (metric.subject == Subject::cpu) return std::nullopt;
  const std::optional<Limit> limit = metric.bound.limit({group.fingerprint, Limits{}});
  return limit ? std::optional{limit->peak} : std::nullopt;
}

Json figure_of(const MetricSpec& metric, const Cell& cell, const Group& group) {
  Json figure{{"value", cell.value.median},
              {"text", number_text(cell.value.median)},
              {"min", cell.value.min},
              {"max", cell.value.max},
              {"runs", cell.value.count}};
  if (const auto limit = limit_of(metric, cell, group)) figure["limit"] = *limit;
  if (cell.percent_of_peak) figure["percentOfPeak"] = percent_text(*cell.percent_of_peak);
  if (cell.points.size() > 1 && !cell.points.front().at.empty()) {
    figure["sweep"] = sweep_of(metric, cell.points, group);
  }
  if (!cell.distribution.empty()) figure["quantiles"] = quantiles_of(cell.distribution);
  return figure;
}

Json figures_of(std::span<const Suite> suites, const Group& group) {
  Json figures = Json::object();
  for (const Suite& suite : suites) {
    for (const MetricSpec& metric : suite.spec->metrics) {
      const Cell* const cell = group.find(metric);
      if (cell != nullptr) figures[suite.id][metric.key] = figure_of(metric, *cell, group);
    }
  }
  return figures;
}

Json json_of(const Family& family) {
  Json metrics;
  for (const MetricSpec* metric : family.metrics) {
    metrics.push_back({{"key", metric->key},
                       {"summary", metric->summary},
                       {"unit", metric->unit},
                       {"better", name_of(metric->better)},
                       {"basis", metric->bound.basis},
                       {"headline", metric->headline}});
  }
  return {{"id", family.id},
          {"title", family.title},
          {"kind", name_of(family.kind)},
          {"metrics", std::move(metrics)}};
}

Json page_of(std::span<const Suite> suites) {
  Json page{{"suites", Json::array()}, {"processors", Json::array()}};
  for (const Suite& suite : suites) {
    Json families;
    for (const Family& family : suite.families) families.push_back(json_of(family));
    page["suites"].push_back({{"id", suite.id}, {"title", suite.title}, {"families", families}});
  }
  return page;
}

}  // namespace

std::string choice_data(std::span<const Suite> suites,
                        const std::vector<const Processor*>& processors) {
  Json page = page_of(suites);
  for (const Processor* processor : processors) {
    page["processors"].push_back({{"kind", name_of(processor->kind)},
                                  {"slug", processor->group->key},
                                  {"label", printable(processor->label)},
                                  {"group", printable(processor->section)}});
  }
  return script_text(page);
}

std::string own_data(std::span<const Suite> suites, const Group& group,
                     const std::vector<Fault>& faults) {
  Json page = page_of(suites);
  page["figures"] = figures_of(suites, group);
  for (const auto& [roof, source, value] : roofs_of(suites, group)) {
    page["roofs"].push_back({{"kind", roof.kind == Roof::Kind::bandwidth ? "bandwidth" : "compute"},
                             {"label", roof.label},
                             {"value", value},
                             {"unit", source.metric->unit}});
  }
  for (const Fault& fault : faults) {
    if (const auto sm = fault.at.find(kSmAxis); sm != fault.at.end())
      page["smFaults"].push_back({{"sm", sm->second}, {"text", printable(fault_text(fault))}});
  }
  return script_text(page);
}

std::string processor_script(std::span<const Suite> suites, const Group& group) {
  return data_file(figures_of(suites, group));
}

std::string metric_script(const MetricSpec& metric, const std::vector<Processor>& processors) {
  Json figures = Json::object();
  for (const Processor& processor : processors) {
    const Group& group = *processor.group;
    if (const Cell* const cell = group.find(metric))
      figures[group.key] = figure_of(metric, *cell, group);
  }
  return data_file(figures);
}

}  // namespace warpgauge::site
