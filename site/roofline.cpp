#include "site/roofline.hpp"

#include <algorithm>

#include "support/numbers.hpp"

namespace warpgauge::site {
namespace {

bool is_bandwidth(const MeasuredRoof& measured) {
  return measured.roof.kind == Roof::Kind::bandwidth;
}

/// The FLOP a byte at which a rate meets the slowest bandwidth.
Value ridge_view(const MeasuredRoof& measured, const MeasuredRoof& slowest) {
  if (is_bandwidth(measured) || !is_bandwidth(slowest)) return false;
  return number_text(1e3 * measured.value / slowest.value);
}

}  // namespace

std::vector<MeasuredRoof> roofs_of(std::span<const Suite> suites, const Group& group) {
  std::vector<MeasuredRoof> roofs;
  for (const Suite& suite : suites) {
    for (const MetricSpec& metric : suite.spec->metrics) {
      const Cell* const cell = group.find(metric);
      // A logarithmic axis has no place for 0.
      if (!metric.roof || cell == nullptr || cell->value.median <= 0) continue;
      const MeasuredRoof measured{*metric.roof, {&suite, &metric}, cell->value.median};
      const auto same = std::ranges::find_if(roofs, [&](const MeasuredRoof& other) {
        return other.roof.label == measured.roof.label;
      });
      if (same == roofs.end()) {
        roofs.push_back(measured);
      } else if (measured.value > same->value) {
        *same = measured;
      }
    }
  }
  std::ranges::stable_sort(roofs, {}, [](const MeasuredRoof& one) {
    return std::pair{!is_bandwidth(one), one.value};
  });
  return roofs;
}

Value roofline_view(std::span<const Suite> suites, const Group& group) {
  const std::vector<MeasuredRoof> roofs = roofs_of(suites, group);
  if (roofs.empty()) return false;
  List rows;
  for (const MeasuredRoof& measured : roofs) {
    rows.emplace_back(View{{"label", measured.roof.label},
                           {"suite", measured.source.suite->id},
                           {"key", measured.source.metric->key},
                           {"name", measured.source.metric->title},
                           {"value", number_text(measured.value)},
                           {"unit", measured.source.metric->unit},
                           {"ridge", ridge_view(measured, roofs.front())}});
  }
  return View{{"rows", rows},
              {"has_ridges", is_bandwidth(roofs.front()) && !is_bandwidth(roofs.back())},
              {"slowest", roofs.front().roof.label}};
}

}  // namespace warpgauge::site
