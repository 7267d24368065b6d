#include "validator/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "hardware/identity.hpp"
#include "kit/spec/registry.hpp"
#include "support/text.hpp"
#include "validator/rules.hpp"

namespace warpgauge {
namespace {

constexpr std::int64_t kBusyHostPercent = 50;
/// A card that touches its power cap for a moment under full load is working as designed.
constexpr std::int64_t kThrottledSharePercent = 25;

}  // namespace

Findings condition_warnings(const Conditions& conditions, const Host& host,
                            const std::string& place) {
  Findings warnings;
  if (conditions.other_gpu_processes > 0) {
    warnings.push_back({Code::busy_gpu, place, "no other process on the GPU",
                        std::to_string(*conditions.other_gpu_processes)});
  }
  if (conditions.throttled_readings.value_or(0) * 100 >
      conditions.readings * kThrottledSharePercent) {
    warnings.push_back(
        {Code::throttled, place, "full clocks",
         fmt::format("{} in {} of {} readings", joined(conditions.throttle_reasons, " and "),
                     *conditions.throttled_readings, conditions.readings)});
  }
  if (conditions.display_active.value_or(false)) {
    warnings.push_back({Code::display_attached, place, "no display on the GPU", "an active one"});
  }
  if (conditions.host_load_percent > kBusyHostPercent) {
    warnings.push_back(
        {Code::busy_host, place, "an idle host",
         fmt::format("other programs using {}% of its CPUs", *conditions.host_load_percent)});
  }
  if (conditions.cpu_quota_millicores && *conditions.cpu_quota_millicores < host.cpu_count * 1000) {
    warnings.push_back({Code::cpu_quota, place,
                        fmt::format("the use of all {} CPUs", host.cpu_count),
                        fmt::format("a quota of {} millicores", *conditions.cpu_quota_millicores)});
  }
  return warnings;
}

SuiteConditions without_expected_throttling(SuiteConditions conditions, const Telemetry& telemetry,
                                            const SuiteSpec& suite, const std::optional<Gpu>& gpu) {
  if (!gpu || is_power_capped(*gpu)) return conditions;
  if (std::erase(conditions.before.throttle_reasons, "power_cap") > 0 &&
      conditions.before.throttle_reasons.empty()) {
    conditions.before.throttled_readings = 0;
  }
  const auto reasons = telemetry.find(channel::kThrottleReasons);
  if (suite.reaches_power_limit && reasons != telemetry.end()) {
    std::erase(conditions.during.throttle_reasons, "power_cap");
    conditions.during.readings = std::ssize(reasons->second);
    conditions.during.throttled_readings = std::ranges::count_if(
        reasons->second, [](std::int64_t bits) { return (bits & ~kPowerCap) != 0; });
  }
  return conditions;
}

// A condition tends to last the whole run, so each is reported once, with all the suites it
// touched.
void validate_conditions(const Log& log, Findings& findings) {
  std::map<Code, Finding> first;
  for (const Block& block : log.blocks) {
    const SuiteConditions unexpected =
        without_expected_throttling(block.conditions, block.telemetry,
                                    *find_suite(block.suite, block.revision), log.fingerprint.gpu);
    for (const Conditions* conditions : {&unexpected.during, &unexpected.before}) {
      for (const Finding& warning :
           condition_warnings(*conditions, log.fingerprint.host, "suites." + block.suite)) {
        std::string& places = first.try_emplace(warning.code, warning).first->second.place;
        if (!places.ends_with(warning.place)) places += ", " + warning.place;
      }
    }
  }
  for (auto& [code, warning] : first) findings.push_back(std::move(warning));
}

}  // namespace warpgauge
