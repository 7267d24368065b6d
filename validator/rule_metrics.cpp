#include <fmt/format.h>

#include <algorithm>

#include "validator/rules.hpp"

namespace warpgauge {
namespace {

void validate_bound(const MetricSpec& spec, const Metric& metric, const Machine& machine,
                    const std::string& place, Findings& findings) {
  if (spec.bound.side == Bound::Side::none) return;
  const std::optional<Limit> limit = spec.bound.limit(machine);
  if (!limit) return;
  const bool ceiling = spec.bound.side == Bound::Side::ceiling;
  const auto past = [ceiling](double value, double edge) {
    return ceiling ? value > edge : value < edge;
  };
  Point furthest{.value = metric.value};
  for (const Point& point : metric.points) {
    if (!spec.point_unit && past(point.value, furthest.value)) furthest = point;
  }
  if (!past(furthest.value, limit->peak)) return;
  const bool impossible = past(furthest.value, limit->impossible);
  findings.push_back(
      {impossible ? Code::impossible : Code::near_limit, place,
       fmt::format("at {} {:.5g} {} ({})", ceiling ? "most" : "least",
                   impossible ? limit->impossible : limit->peak, spec.unit, spec.bound.basis),
       label_of(fmt::format("{:.5g} {}", furthest.value, spec.unit), furthest.at)});
}

void validate_noise(const MetricSpec& spec, const Metric& metric, const std::string& place,
                    Findings& findings) {
  if (!spec.noisy_above_percent || metric.spread_percent <= spec.noisy_above_percent) return;
  findings.push_back({Code::noisy, place,
                      fmt::format("a spread of at most {}%", *spec.noisy_above_percent),
                      fmt::format("{:.1f}%", *metric.spread_percent)});
}

void cross_check(const SuiteRun& run, Findings& findings) {
  if (!run.spec.cross_check) return;
  try {
    for (Finding& finding :
         run.spec.cross_check(Evidence{run.block, run.machine.gpu}, run.machine)) {
      finding.place = run.place() + (finding.place.empty() ? "" : ": " + finding.place);
      findings.push_back(std::move(finding));
    }
  } catch (const NoValue& absence) {
    findings.push_back({Code::missing_record, run.place(), "all that its cross-checks need",
                        std::string{"that "} + absence.what()});
  }
}

}  // namespace

void validate_metrics(const SuiteRun& run, const SuiteResult& derived, Findings& findings) {
  for (const MetricSpec& spec : run.spec.metrics) {
    const auto metric = derived.metrics.find(spec.key);
    if (metric == derived.metrics.end()) continue;
    const std::string place = run.place() + ".metrics." + spec.key;
    validate_bound(spec, metric->second, run.machine, place, findings);
    validate_noise(spec, metric->second, place, findings);
  }
  cross_check(run, findings);
}

}  // namespace warpgauge
