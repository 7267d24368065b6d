#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "kit/spec/derivations.hpp"
#include "schema/unit_fault.hpp"
#include "suites/units/options.hpp"

namespace warpgauge::units_suite {

std::int64_t number_of(const OptionSpec& option, const Options& options) {
  const std::vector<std::int64_t> numbers = integers_of(option, options);
  if (numbers.size() != 1) throw UsageError{"--" + option.name + " takes one number, not a list"};
  return numbers.front();
}

namespace {

constexpr std::size_t kStretches = 16;
constexpr std::int64_t kSmLanes = std::int64_t{kSchedulers} * kLanes;

/// Which operations there are depends on what the kernels were compiled for, so the program logs
/// their number as seen. A stretch is one round, or as many as fill its share of `--seconds`.
Workload workload(const std::optional<Device>&, const Options& options) {
  const Params work{{"seed", number_of(kSeedOption, options)},
                    {"seconds", number_of(kSecondsOption, options)}};
  return {{"stretches", {}, work, kStretches, Timer::host, /*least_count=*/1},
          {"round_results", {}, {}, kGroupNames.size(), Timer::none},
          {"sm_numbers", {}, {}, kMostSamples, Timer::none, /*least_count=*/1},
          {"sm_lanes", {}, {}, kMostSamples, Timer::none, /*least_count=*/1}};
}

double total_of(const Series& series) {
  return std::accumulate(
      series.samples.begin(), series.samples.end(), 0.0,
      [](double sum, std::int64_t one) { return sum + static_cast<double>(one); });
}

Metric wrong_results(const Evidence& evidence) {
  return {.value = param(evidence.one("stretches").seen, "wrong_results")};
}

Metric checked(const Evidence& evidence) {
  const double rounds = param(evidence.one("stretches").seen, "rounds");
  const Series& groups = evidence.one("round_results");
  Metric metric{.value = rounds * total_of(groups) / 1e9};
  for (std::int64_t group = 0; const std::int64_t results : groups.samples)
    metric.points.push_back({{{"group", group++}}, rounds * static_cast<double>(results) / 1e9});
  return metric;
}

Metric rate(const Evidence& evidence) {
  const double ns = total_of(evidence.one("stretches"));
  if (ns <= 0) throw NoValue{"its rounds took no time"};
  return {.value = 1e9 * checked(evidence).value / ns};
}

Metric covered_percent(const Evidence& evidence) {
  const Samples& sms = evidence.one("sm_numbers").samples;
  const Series& lanes = evidence.one("sm_lanes");
  if (!evidence.gpu) throw NoValue{"there is no GPU"};
  if (sms.size() != lanes.samples.size()) throw NoValue{"the log does not number each SM"};
  // Under MPS, a share of a card may be given other SMs from launch to launch.
  const std::int64_t all_lanes = kSmLanes * std::max(evidence.gpu->sm_count, std::ssize(sms));
  Metric metric{.value = 100 * total_of(lanes) / static_cast<double>(all_lanes)};
  for (std::size_t index = 0; index < sms.size(); ++index) {
    metric.points.push_back(
        {{{kSmAxis, sms[index]}}, 100 * static_cast<double>(lanes.samples[index]) / kSmLanes});
  }
  return metric;
}

/// Each scheduler starts one instruction of a warp in a cycle, and Pascal's start two.
std::optional<Limit> rate_limit(const Machine& machine) {
  const std::optional<Limit>& ghz = machine.limits.sm_clock_ghz;
  if (!machine.gpu || !ghz) return std::nullopt;
  return Limit{ghz->impossible, ghz->impossible, /*nominal=*/true}.scaled(
      static_cast<double>(machine.gpu->sm_count * kSmLanes));
}

std::vector<MetricSpec> metrics() {
  return {{.key = "wrong_results",
           .title = "Wrong results of the units",
           .summary = "Results that differed from the other SMs', or from the host's",
           .unit = "results",
           .better = Better::lower,
           .family = "Wrong results",
           .bound = unbounded("it is a count, which is checked against the fault records"),
           .derive = wrong_results},
          {.key = "checked",
           .title = "Operations checked",
           .summary = "In all groups: 0 integer, 1 floating point, 2 special functions, "
                      "3 conversions, 4 tensor, 5 control, 6 storage, 7 movement",
           .unit = "billion",
           .axis = "group",
           .better = Better::neither,
           .family = "Operations checked",
           .bound = unbounded("it is a count, whose rate has a bound"),
           .derive = checked},
          {.key = "rate",
           .title = "Speed of the check of the units",
           .summary = "Operations whose result was checked, with the host's part of the work",
           .unit = "billion/s",
           .subject = Subject::host,
           .family = "Speed of the check of the units",
           .bound = {Bound::Side::ceiling, "the SMs' schedulers", rate_limit},
           .derive = rate},
          {.key = "covered_percent",
           .title = "Lanes checked",
           .summary = "The share of all schedulers' lanes on which every operation was seen to run",
           .unit = "%",
           .axis = kSmAxis,
           .better = Better::neither,
           .family = "Lanes checked",
           .aspect = Aspect::units,
           .verdict_title = "Lanes checked",
           .bound = at_most(100, 100, "all of the lanes"),
           .derive = covered_percent}};
}

Findings cross_check(const Evidence& evidence, const Machine&) {
  Findings findings;
  // The count and the records are two accounts of the same results, so neither can go alone.
  double recorded = 0;
  for (const Fault& fault : evidence.block.faults)
    recorded += static_cast<double>(unit_fault_of(fault).value_or(UnitFault{}).wrong_results);
  const double counted = wrong_results(evidence).value;
  if (recorded > counted || (counted > 0) != (recorded > 0)) {
    findings.push_back({Code::inconsistent, "stretches", "a count and fault records that agree",
                        fmt::format("{} wrong results, and records of {}", counted, recorded)});
  }
  const Samples& sms = evidence.one("sm_numbers").samples;
  if (sms.size() != evidence.one("sm_lanes").samples.size() ||
      std::ranges::adjacent_find(sms, std::greater_equal{}) != sms.end()) {
    findings.push_back({Code::inconsistent, "sm_numbers", "a rising number for each SM's lanes",
                        "numbers that are missing, repeated or out of order"});
  } else if (const double percent = covered_percent(evidence).value; percent < 100) {
    findings.push_back(
        {Code::suite_caveat, "covered_percent", "work on every lane of every SM",
         fmt::format("it on {:.1f}% of them, as if this were a share of the GPU", percent)});
  }
  return findings;
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  return {
      {.name = "units",
       .group = "health",
       .summary = "Every kind of instruction on every lane, with each result checked",
       .lesson =
           "A GPU can compute a wrong number now and then without any error, and most such "
           "faults lie outside the matrix product that burn tests run. Its SMs are all alike, "
           "so they can check each other: each does the same work, and one that gets another "
           "result than the rest is at fault.",
       .notes = {"An operation is the work of one lane, so an instruction of a warp counts as 32."},
       .in_check = true,
       .reaches_power_limit = true,
       .uses_one_queue = true,
       .options = {kSecondsOption, kSeedOption, kInjectOption},
       .workload = workload,
       .metrics = metrics(),
       .cross_check = cross_check}};
}

}  // namespace warpgauge::units_suite
