#include "validator/derive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kit/spec/registry.hpp"
#include "support/digest.hpp"

namespace warpgauge {
namespace {

bool is_finite(const Metric& metric) {
  return std::isfinite(metric.value) &&
         (!metric.distribution || std::isfinite(metric.distribution->deviation)) &&
         std::ranges::all_of(metric.points,
                             [](const Point& point) { return std::isfinite(point.value); });
}

void derive_metric(const MetricSpec& spec, const Evidence& evidence, SuiteResult& suite) {
  if (spec.has_later_series && !evidence.has(spec.key) &&
      std::ranges::count(evidence.block.skips, spec.key, &Skip::name) == 0) {
    return;
  }
  try {
    Metric metric = spec.derive(evidence);
    if (!is_finite(metric)) throw NoValue{"its samples give no finite number"};
    metric.unit = spec.unit;
    metric.point_unit = spec.point_unit;
    suite.metrics[spec.key] = std::move(metric);
  } catch (const NoValue& absence) {
    suite.skipped[spec.key] = absence.what();
  }
}

/// Over the sorted samples alone, so that neither a new name nor a new order makes a new run.
/// Cycle counts are left out: two honest runs may well agree in all of them.
std::optional<std::string> digest_samples(const Block& block) {
  Samples timed;
  for (const Series& series : block.series) {
    if (series.kind == SampleKind::ns)
      timed.insert(timed.end(), series.samples.begin(), series.samples.end());
  }
  if (timed.empty()) return std::nullopt;
  std::ranges::sort(timed);
  std::string text;
  for (const std::int64_t sample : timed) {
    const fmt::format_int digits{sample};
    text.append(digits.data(), digits.size()).push_back(',');
  }
  return sha256_hex(text);
}

SuiteResult derive_suite(const Log& log, const Block& block) {
  const SuiteSpec* const spec = find_suite(block.suite, block.revision);
  if (spec == nullptr) {
    throw FormatError({Code::unknown_suite, place_in(log, block.line), "a known suite and revision",
                       block.suite + " revision " + std::to_string(block.revision)});
  }
  if (spec->kind != kind_of_run(log.fingerprint)) {
    throw FormatError({Code::foreign_record, place_in(log, block.line),
                       "a suite of a " + std::string{format_of(kind_of_run(log.fingerprint)).name},
                       block.suite});
  }
  // No workload or limit can be worked out from a name alone.
  const bool is_named_only = log.fingerprint.gpu && log.fingerprint.gpu->without_cuda == true;
  if (block.outcome.status == Status::ok && is_named_only != (spec == &health_spec())) {
    throw FormatError({Code::device_mismatch, place_in(log, block.line),
                       "a GPU that " + std::string{is_named_only ? "CUDA" : "only NVML"} +
                           " described, for " + block.suite,
                       "none in the fingerprint"});
  }
  SuiteResult suite{.revision = block.revision,
                    .status = block.outcome.status,
                    .failure = block.outcome.failure,
                    .reason = block.outcome.reason,
                    .canonical = is_canonical(*spec, block.options),
                    .options = block.options,
                    .wall_ns = block.outcome.wall_ns,
                    .conditions = block.conditions,
                    .telemetry = block.telemetry,
                    .faults = block.faults};
  if (derivation_of(*spec) > 1) suite.derivation = derivation_of(*spec);
  if (const std::optional<DeviceView>& view = block.device) {
    suite.device_seen = view->seen;
    suite.spin_clock_mhz =
        1e3 * static_cast<double>(view->spin_cycles) / static_cast<double>(view->spin_ns);
  }
  if (suite.status != Status::ok) return suite;
  suite.samples_digest = digest_samples(block);
  const Evidence evidence = evidence_of(block, log.fingerprint);
  for (const MetricSpec& metric : spec->metrics) derive_metric(metric, evidence, suite);
  return suite;
}

}  // namespace

Results derive(const Log& log, Credit credit) {
  Results results{.id = log.plan.started_at.substr(0, 10) + "-" + log.digest.substr(0, 12),
                  .started_at = log.plan.started_at,
                  .credit = std::move(credit),
                  .build = log.build,
                  .gpu = log.fingerprint.gpu,
                  .host = log.fingerprint.host,
                  .topology = log.fingerprint.topology,
                  .cluster_nodes = log.fingerprint.cluster_nodes,
                  .set_aside = log.plan.set_aside};
  for (const Block& block : log.blocks) results.suites[block.suite] = derive_suite(log, block);
  return results;
}

}  // namespace warpgauge
