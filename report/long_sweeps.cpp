#include "report/long_sweeps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "support/numbers.hpp"
#include "support/statistics.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t kSparklineColumns = 24;
/// The sparkline reaches at least this far above and below the median, so that noise looks level.
constexpr double kLeastReach = 0.1;

/// Values by their place on the axis.
using Curve = std::map<std::int64_t, double>;

/// Where several values share a column, the one farthest from the median is drawn, so that a short
/// dip is not lost.
std::string sparkline(std::span<const double> values, const Statistics& all) {
  constexpr std::array kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const double median = all.median();
  const double bottom = std::min(all.min(), median - kLeastReach * std::abs(median));
  const double top = std::max(all.max(), median + kLeastReach * std::abs(median));
  const double step = top > bottom ? (top - bottom) / (kBars.size() - 1) : 1;
  const std::size_t columns = std::min(values.size(), kSparklineColumns);
  // Steps are counted from the median, so values close to it all get the same bar.
  const long median_bar = std::lround((median - bottom) / step);
  std::string line;
  for (std::size_t column = 0; column < columns; ++column) {
    const std::size_t first = column * values.size() / columns;
    const std::size_t end = (column + 1) * values.size() / columns;
    const double value = std::ranges::max(values.subspan(first, end - first), {},
                                          [median](double one) { return std::abs(one - median); });
    const long bar = median_bar + std::lround((value - median) / step);
    line += kBars.at(static_cast<std::size_t>(std::clamp<long>(bar, 0, kBars.size() - 1)));
  }
  return line;
}

/// "51 s" or "SM 17".
std::string place_text(const std::string& axis, std::int64_t place) {
  return axis == kTimeAxis ? fmt::format("{} s", place) : fmt::format("SM {}", place);
}

Row row_of(std::string name, const std::string& unit, const std::string& axis, const Curve& curve) {
  std::vector<double> values;
  values.reserve(curve.size());
  for (const auto& [place, value] : curve) values.push_back(value);
  const Statistics all{values};
  const auto with_place = [&](double value) {
    if (all.min() == all.max()) return number_text(value);
    const auto point = std::ranges::find(curve, value, &Curve::value_type::second);
    return number_text(value) + " at " + place_text(axis, point->first);
  };
  return {std::move(name),       unit,
          with_place(all.min()), number_text(all.median()),
          with_place(all.max()), sparkline(values, all)};
}

/// By their other coordinates.
std::map<Params, Curve> curves_of(const Figure& figure) {
  std::map<Params, Curve> curves;
  for (const Point& point : figure.metric->points) {
    Params others = point.at;
    if (const auto place = others.extract(figure.spec->axis.value_or("")))
      curves[others][place.mapped()] = point.value;
  }
  return curves;
}

void add_table(Document& document, const std::string& axis, const std::vector<Figure>& figures) {
  std::vector<Row> rows;
  std::vector<std::int64_t> ends;
  for (const Figure& figure : figures) {
    if (figure.spec->axis != axis) continue;
    for (const auto& [others, curve] : curves_of(figure)) {
      rows.push_back(row_of(figure.spec->key + (others.empty() ? "" : ", " + point_label(others)),
                            figure.point_unit(), axis, curve));
      ends.insert(ends.end(), {curve.begin()->first, curve.rbegin()->first});
    }
  }
  if (rows.empty()) return;
  const auto [first, last] = std::ranges::minmax(ends);
  const std::string subject = axis == kTimeAxis ? "Over time" : "SM by SM";
  document.emplace_back(Heading{3, subject + " (the CSV and JSON reports have every point)"});
  document.emplace_back(
      Table{{{"Metric", Align::left},
             {"Unit", Align::left},
             {"Lowest"},
             {"Median"},
             {"Highest"},
             {place_text(axis, first) + " to " + place_text(axis, last), Align::left}},
            std::move(rows)});
}

}  // namespace

bool is_long_sweep(const Figure& figure) {
  constexpr std::size_t kMostInOneTable = 10;
  const std::optional<std::string>& axis = figure.spec->axis;
  return (axis == kTimeAxis || axis == kSmAxis) && figure.metric->points.size() > kMostInOneTable;
}

void add_long_sweeps(Document& document, const std::vector<Figure>& figures) {
  add_table(document, kTimeAxis, figures);
  add_table(document, kSmAxis, figures);
}

}  // namespace warpgauge
