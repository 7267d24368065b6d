#include "kit/spec/spec.hpp"

#include <algorithm>
#include <array>

namespace warpgauge {

const MetricSpec* find_metric(const SuiteSpec& suite, std::string_view key) {
  const auto metric = std::ranges::find(suite.metrics, key, &MetricSpec::key);
  return metric == suite.metrics.end() ? nullptr : &*metric;
}

std::int64_t derivation_of(const SuiteSpec& suite) {
  std::int64_t newest = 1;
  for (const MetricSpec& metric : suite.metrics) newest = std::max(newest, metric.since);
  return newest;
}

bool is_canonical(const SuiteSpec& suite, const Options& options) {
  return options.size() ==
         options.count(kScopeOption.name) +
             (suite.endurance ? options.count(suite.endurance->seconds_option) : 0);
}

std::string_view name_of(Better better) {
  return std::array{"higher", "lower", "neither"}.at(static_cast<std::size_t>(better));
}

std::string_view name_of(Subject subject) {
  return std::array{"gpu", "link", "host", "cpu"}.at(static_cast<std::size_t>(subject));
}

}  // namespace warpgauge
