#pragma once

#include <map>
#include <string>
#include <vector>

#include "kit/spec/spec.hpp"

namespace warpgauge {

/// The metrics, each with the title that stands beside its key. Throws std::out_of_range for a
/// metric that the table lacks.
inline std::vector<MetricSpec> with_titles(std::vector<MetricSpec> metrics,
                                           const std::map<std::string, std::string>& titles) {
  for (MetricSpec& metric : metrics) metric.title = titles.at(metric.key);
  return metrics;
}

}  // namespace warpgauge
