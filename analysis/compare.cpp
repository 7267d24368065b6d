#include "analysis/compare.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/circumstances.hpp"
#include "analysis/figures.hpp"
#include "analysis/labels.hpp"
#include "kit/spec/registry.hpp"
#include "support/text.hpp"

namespace warpgauge {
namespace {

template <class T>
const T* find_in(const std::map<std::string, T>& entries, const std::string& key) {
  const auto entry = entries.find(key);
  return entry == entries.end() ? nullptr : &entry->second;
}

/// Of two metrics or two points, at most one of them null.
template <class T>
Pair pair_of(const MetricSpec& spec, const T* a, const T* b) {
  if (a == nullptr) return {.b = b->value, .change = Change::only_b};
  if (b == nullptr) return {.a = a->value, .change = Change::only_a};
  Pair pair{.a = a->value,
            .b = b->value,
            .noise_percent = noise_percent(spec, a->spread_percent, b->spread_percent)};
  if (a->value > 0 && b->value > 0) pair.ratio = b->value / a->value;
  // Of the smaller one, so that swapping the runs marks the same figures.
  const double noise = std::min(std::abs(a->value), std::abs(b->value)) * *pair.noise_percent / 100;
  if (std::abs(b->value - a->value) <= noise) return pair;
  // Points with a unit of their own need not share the direction of the value.
  if (spec.better == Better::neither || (std::same_as<T, Point> && spec.point_unit)) {
    pair.change = Change::different;
  } else {
    const bool rose = b->value > a->value;
    pair.change = rose == (spec.better == Better::higher) ? Change::better : Change::worse;
  }
  return pair;
}

std::vector<PointPair> point_pairs(const MetricSpec& spec, const Metric& a, const Metric& b) {
  const auto find = [](const Metric& metric, const Params& at) {
    const auto point = std::ranges::find(metric.points, at, &Point::at);
    return point == metric.points.end() ? nullptr : &*point;
  };
  std::vector<PointPair> pairs;
  for (const Metric* metric : {&a, &b}) {
    for (const Point& point : metric->points) {
      const Point* const in_a = find(a, point.at);
      if (metric == &b && in_a != nullptr) continue;
      pairs.push_back({point.at, pair_of(spec, in_a, find(b, point.at))});
    }
  }
  return pairs;
}

std::optional<std::string> remark_on(const std::string& run, const SuiteResult* suite) {
  if (suite == nullptr) return "Not run in " + run + ".";
  if (suite->status != Status::ok) {
    return (suite->status == Status::failed ? "Failed in " : "Skipped in ") + run + ": " +
           suite->reason.value_or("no reason was logged");
  }
  if (!suite->canonical) return run + " ran with " + options_text(suite->options) + ".";
  return std::nullopt;
}

SuitePair suite_pair(const SuiteSpec& current, const SuiteResult* a, const SuiteResult* b) {
  SuitePair pair{&current};
  for (const auto& remark : {remark_on("A", a), remark_on("B", b)}) {
    if (remark) pair.remarks.push_back(*remark);
  }
  if (!a || !b || a->status != Status::ok || b->status != Status::ok) return pair;
  if (a->revision != b->revision) {
    pair.remarks.push_back("Not compared: A ran revision " + std::to_string(a->revision) +
                           " and B revision " + std::to_string(b->revision) +
                           ", whose workloads differ.");
    return pair;
  }
  pair.spec = find_suite(current.name, a->revision);
  for (const MetricSpec& spec : pair.spec->metrics) {
    const Metric* const in_a = find_in(a->metrics, spec.key);
    const Metric* const in_b = find_in(b->metrics, spec.key);
    if (!in_a && !in_b) continue;
    pair.metrics.push_back({&spec, pair_of(spec, in_a, in_b)});
    if (in_a && in_b) pair.metrics.back().points = point_pairs(spec, *in_a, *in_b);
  }
  return pair;
}

std::vector<Fact> facts_of(const Results& results) {
  std::vector<Fact> facts = results.gpu ? gpu_facts(*results.gpu) : std::vector<Fact>{};
  for (Fact& fact : host_facts(results.host)) facts.push_back(std::move(fact));
  facts.push_back({"version", "warpgauge", results.build.version});
  facts.push_back({"commit", "Commit", results.build.commit.substr(0, 12)});
  facts.push_back({"toolkit", "CUDA toolkit", results.build.toolkit});
  std::vector<std::string> codes;
  for (const Circumstance& found : disturbances_of(results)) codes.emplace_back(found.code);
  facts.push_back({"disturbances", "Disturbances", codes.empty() ? "none" : joined(codes, ", ")});
  return facts;
}

std::vector<FactPair> fact_pairs(const Results& a, const Results& b) {
  const std::vector<Fact> of_a = facts_of(a), of_b = facts_of(b);
  const auto text_in = [](const std::vector<Fact>& facts, std::string_view key) {
    const auto fact = std::ranges::find(facts, key, &Fact::key);
    return fact == facts.end() ? std::nullopt : fact->text;
  };
  std::vector<FactPair> pairs;
  for (const Fact& fact : a.gpu ? of_a : of_b) {
    FactPair pair{fact.key, fact.label, text_in(of_a, fact.key), text_in(of_b, fact.key)};
    if (pair.a || pair.b) pairs.push_back(std::move(pair));
  }
  return pairs;
}

}  // namespace

double noise_percent(const MetricSpec& metric, std::optional<double> spread_a,
                     std::optional<double> spread_b) {
  const bool is_host_timed = metric.subject == Subject::host || metric.subject == Subject::cpu;
  const bool is_steady = metric.subject == Subject::gpu && metric.tolerance_percent;
  const double between_runs = is_host_timed ? 10 : is_steady ? 1 : 3;
  return std::max({between_runs, spread_a.value_or(0), spread_b.value_or(0)});
}

Comparison compare(const Results& a, const Results& b) {
  Comparison comparison{a.id, b.id, fact_pairs(a, b)};
  for (const SuiteSpec* suite : current_suites()) {
    const SuiteResult* const in_a = find_in(a.suites, suite->name);
    const SuiteResult* const in_b = find_in(b.suites, suite->name);
    if (in_a || in_b) comparison.suites.push_back(suite_pair(*suite, in_a, in_b));
  }
  return comparison;
}

std::string_view name_of(Change change) {
  return std::array{"same", "better", "worse", "different", "only_a", "only_b"}.at(
      static_cast<std::size_t>(change));
}

}  // namespace warpgauge
