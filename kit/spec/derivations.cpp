#include "kit/spec/derivations.hpp"

#include <algorithm>

#include "support/statistics.hpp"

namespace warpgauge {

Conversion giga_per_second(std::string key) {
  return [key = std::move(key)](const Series& series, double ns) {
    return param(series.work, key) / ns;
  };
}

Conversion microseconds_per(std::string key) {
  return [key = std::move(key)](const Series& series, double ns) {
    return ns / 1e3 / param(series.work, key);
  };
}

Conversion scaled_by(double factor) {
  return [factor](const Series&, double sample) { return sample * factor; };
}

double median_of(const Series& series) {
  return Statistics{series.samples}.median();
}

Point point_of(const Series& series, const Conversion& convert) {
  const Statistics samples{series.samples};
  return {series.at, convert(series, samples.median()), samples.spread_percent()};
}

Distribution distribution_of(const Series& series, const Conversion& convert) {
  std::vector<double> converted;
  converted.reserve(series.samples.size());
  for (const std::int64_t sample : series.samples) {
    converted.push_back(convert(series, static_cast<double>(sample)));
  }
  const Statistics values{std::move(converted)};
  return {.count = values.count(),
          .mean = values.mean(),
          .deviation = values.deviation(),
          .min = values.min(),
          .p5 = values.percentile(5),
          .p10 = values.percentile(10),
          .p25 = values.percentile(25),
          .p50 = values.median(),
          .p75 = values.percentile(75),
          .p90 = values.percentile(90),
          .p95 = values.percentile(95),
          .p99 = values.percentile(99),
          .max = values.max()};
}

Metric metric_of(std::vector<Point> points, Pick pick) {
  if (points.empty()) throw NoValue{"the sweep has no points"};
  auto picked = points.begin();
  if (pick == Pick::highest) picked = std::ranges::max_element(points, {}, &Point::value);
  if (pick == Pick::lowest) picked = std::ranges::min_element(points, {}, &Point::value);
  if (pick == Pick::last) picked = std::prev(points.end());
  return {.value = picked->value,
          .spread_percent = picked->spread_percent,
          .points = std::move(points)};
}

Derivation single(std::string name, Conversion convert) {
  return [name = std::move(name), convert = std::move(convert)](const Evidence& evidence) {
    const Point point = point_of(evidence.one(name), convert);
    return Metric{.value = point.value, .spread_percent = point.spread_percent};
  };
}

Derivation sweep(std::string name, Conversion convert, Pick pick) {
  return [name = std::move(name), convert = std::move(convert), pick](const Evidence& evidence) {
    std::vector<Point> points;
    for (const Series* series : evidence.all(name)) points.push_back(point_of(*series, convert));
    return metric_of(std::move(points), pick);
  };
}

}  // namespace warpgauge
