// Two runs side by side.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kit/spec/spec.hpp"

namespace warpgauge {

/// How B stands to A.
enum class Change {
  same,  ///< Within the noise.
  better,
  worse,
  different,  ///< Past the noise, in a metric where neither direction is better.
  only_a,
  only_b,
};

/// One number in both runs.
struct Pair {
  std::optional<double> a, b;
  std::optional<double> ratio;  ///< B over A, if both are positive.
  std::optional<double> noise_percent;
  Change change = Change::same;
};

struct PointPair {
  Params at;
  Pair value;
};

struct MetricPair {
  const MetricSpec* spec;
  Pair value;
  std::vector<PointPair> points;
};

struct SuitePair {
  const SuiteSpec* spec;
  std::vector<std::string> remarks;  ///< Why it has no metrics, or why they may mislead.
  std::vector<MetricPair> metrics;
};

struct FactPair {
  std::string_view key, label;
  std::optional<std::string> a, b;
};

struct Comparison {
  std::string a_id, b_id;
  std::vector<FactPair> facts;  ///< Those that either run knows.
  std::vector<SuitePair> suites;
};

/// Of two valid runs.
Comparison compare(const Results& a, const Results& b);

/// The least difference, in percent, that two healthy runs on one machine would not show: the
/// wider of their spreads, or what whole runs scatter by if that is more.
double noise_percent(const MetricSpec& metric, std::optional<double> spread_a,
                     std::optional<double> spread_b);

std::string_view name_of(Change change);

}  // namespace warpgauge
