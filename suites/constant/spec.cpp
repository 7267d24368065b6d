#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kit/spec/cycles.hpp"
#include "kit/spec/derivations.hpp"
#include "kit/spec/titles.hpp"
#include "suites/constant/layout.hpp"
#include "support/statistics.hpp"

namespace warpgauge::constant_suite {
namespace {

constexpr std::size_t kTraceLaunches = 7;
constexpr std::size_t kAddSamples = 31;
constexpr std::size_t kChaseSamples = 9;
/// Well past any L1 seen, and well within any L1.5.
constexpr std::int64_t kL15FootprintBytes = 16 * kKiB;
/// The next level of cache is at least this much slower, or the data shows no step.
constexpr double kStep = 1.5;
/// A cold word comes from L2, whose far half takes nearly twice as long as its near one. Which half
/// holds the table is not ours to choose. Few words of a trace are cold, but all of a cold add.
constexpr double kColdTraceScatterPercent = 40;
constexpr double kColdAddScatterPercent = 100;

Workload workload(const std::optional<Device>&, const Options&) {
  Workload planned;
  for (const Trace& trace : kTraces) {
    planned.push_back({std::string{trace.name},
                       {},
                       {{"words", kTraceWords}, {"seed", kSeed}},
                       kTraceLaunches * kTraceWords,
                       Timer::cycles});
  }
  for (const char* name : {"clock_read", "add_registers", "add_constant", "add_cold_constants"}) {
    planned.push_back({name, {}, {{"seed", kSeed}}, kAddSamples, Timer::cycles});
  }
  for (const std::int64_t half_kib : {1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32, 48, 64, 96, 124}) {
    planned.push_back({"chase",
                       {{"footprint_bytes", half_kib * kKiB / 2}},
                       {{"steps", kChaseSteps}, {"stride_bytes", 64}, {"seed", kSeed}},
                       kChaseSamples,
                       Timer::cycles});
  }
  return planned;
}

/// A trace's samples are its launches one after another. This gives each word's median.
std::vector<double> cycles_by_word(const Series& trace) {
  if (trace.samples.size() < kTraceWords) throw NoValue{"the trace is incomplete"};
  std::vector<double> medians;
  for (std::size_t word = 0; word < kTraceWords; ++word) {
    Samples launches;
    for (std::size_t index = word; index < trace.samples.size(); index += kTraceWords) {
      launches.push_back(trace.samples[index]);
    }
    medians.push_back(Statistics{launches}.median());
  }
  return medians;
}

Metric trace_metric(const Series& trace) {
  const std::vector<double> cycles = cycles_by_word(trace);
  Metric metric{.value = Statistics{cycles}.mean()};
  for (std::int64_t word = 0; word < kTraceWords; ++word) {
    metric.points.push_back({{{"word", word}}, cycles[word]});
  }
  return metric;
}

Metric chase(const Evidence& evidence) {
  const auto per_step = [](const Series& series, double cycles) {
    return cycles / param(series.work, "steps");
  };
  return sweep("chase", per_step, Pick::last)(evidence);
}

Metric l1_latency(const Evidence& evidence) {
  const Point smallest = chase(evidence).points.front();
  return {.value = smallest.value, .spread_percent = smallest.spread_percent};
}

Metric l15_latency(const Evidence& evidence) {
  const double hit = l1_latency(evidence).value;
  for (const Point& point : chase(evidence).points) {
    if (param(point.at, "footprint_bytes") == kL15FootprintBytes && point.value > kStep * hit) {
      return {.value = point.value, .spread_percent = point.spread_percent};
    }
  }
  throw NoValue{"the chase shows no step up to 16 KiB"};
}

Metric l1_size(const Evidence& evidence) {
  // A chain fits while fewer than a quarter of its steps miss.
  const double most = (3 * l1_latency(evidence).value + l15_latency(evidence).value) / 4;
  Metric size;
  for (const Point& point : chase(evidence).points) {
    if (point.value > most) break;
    size.value = param(point.at, "footprint_bytes");
  }
  return size;
}

/// The distance that most often lies between two words slower than `hit_cycles` by a step.
Metric line_from(const std::vector<double>& cycles, double hit_cycles) {
  std::vector<int> misses;
  for (int word = 0; word < kTraceWords; ++word) {
    if (cycles[word] > kStep * hit_cycles) misses.push_back(word);
  }
  if (misses.size() < 2) throw NoValue{"the cold indexed trace shows no repeating step"};
  std::map<int, int> distances;
  for (std::size_t miss = 1; miss < misses.size(); ++miss)
    ++distances[misses[miss] - misses[miss - 1]];
  const auto commonest =
      std::ranges::max_element(distances, {}, [](auto& each) { return each.second; });
  return {.value = static_cast<double>(commonest->first * kWordBytes)};
}

Metric line_size(const Evidence& evidence) {
  const std::vector<double> cycles = cycles_by_word(evidence.one("inc"));
  return line_from(cycles, Statistics{cycles}.median());
}

Metric l15_line_size(const Evidence& evidence) {
  return line_from(cycles_by_word(evidence.one("inc")), l15_latency(evidence).value);
}

MetricSpec in_cycles(std::string key, std::string summary, std::string family, Derivation derive) {
  return {.key = std::move(key),
          .summary = std::move(summary),
          .unit = "cycles",
          .better = Better::lower,
          .family = std::move(family),
          .bound = at_least(1, 1, "an instruction takes a cycle"),
          .derive = std::move(derive)};
}

MetricSpec latency(std::string key, std::string summary, Derivation derive) {
  MetricSpec metric = in_cycles(std::move(key), std::move(summary), "Latency", std::move(derive));
  metric.bound = at_least(8, 2, "a load that waits for the load before");
  return metric;
}

MetricSpec size(std::string key, std::string summary, Derivation derive) {
  return {.key = std::move(key),
          .summary = std::move(summary),
          .unit = "bytes",
          .better = Better::neither,
          .family = "Cache geometry",
          .bound = unbounded("it is one of the sizes that the workload tries"),
          .derive = std::move(derive)};
}

MetricSpec per_access(const Trace& trace) {
  const auto way = [](Way each) { return each == Way::immediate ? "immediate" : "indexed"; };
  const std::string key{trace.name};
  const std::string state = trace.prefetch == Way::none
                                ? "cold"
                                : std::string{"after an "} + way(trace.prefetch) + " pass";
  MetricSpec metric = in_cycles(
      key, std::string{"One "} + way(trace.timed) + " access, " + state + "; the mean of 128 words",
      trace.timed == Way::immediate ? "Immediate access" : "Indexed access",
      [key](const Evidence& evidence) { return trace_metric(evidence.one(key)); });
  metric.axis = "word";
  if (trace.prefetch == Way::none) metric.scatter_percent = kColdTraceScatterPercent;
  return metric;
}

MetricSpec one_add(const std::string& key, std::string summary) {
  MetricSpec metric = in_cycles(key, std::move(summary), "One add", single(key, scaled_by(1)));
  if (key == "add_cold_constants") {
    metric.noisy_above_percent.reset();
    metric.scatter_percent = kColdAddScatterPercent;
  }
  return metric;
}

std::vector<MetricSpec> metrics() {
  MetricSpec l1_hit = latency("l1_latency", "A dependent indexed load that hits L1", l1_latency);
  l1_hit.headline = true;
  MetricSpec by_footprint =
      latency("chase", "A step of a dependent chain, at the largest footprint", chase);
  by_footprint.axis = "footprint_bytes";
  std::vector<MetricSpec> all{
      l1_hit,
      latency("l15_latency", "A dependent indexed load that hits L1.5, at 16 KiB", l15_latency),
      by_footprint,
      size("l1_size", "The largest footprint before the chase slows down", l1_size),
      size("line_size", "The distance between L1 misses in a cold trace", line_size),
      size("l15_line_size", "The distance between L1.5 misses in a cold trace", l15_line_size)};
  for (const Trace& trace : kTraces) all.push_back(per_access(trace));
  all.push_back(one_add("clock_read", "Two clock reads with nothing between them"));
  all.push_back(one_add("add_registers", "An add of two registers"));
  all.push_back(one_add("add_constant", "An add of a register and a warm constant"));
  all.push_back(one_add("add_cold_constants", "An add of two cold constants"));
  return all;
}

Findings cross_check(const Evidence& evidence, const Machine& machine) {
  Findings findings;
  cross_check_cycles(evidence, machine, "chase", findings);
  // The chase and the trace both time a hit in L1. Their overheads differ by architecture, so a
  // disagreement is only a warning.
  const double chased = l1_latency(evidence).value;
  const double traced =
      median_of(evidence.one("inc_after_inc")) - median_of(evidence.one("clock_read"));
  if (chased > 2 * traced || traced > 2 * chased) {
    findings.push_back({Code::suite_caveat, "l1_latency",
                        fmt::format("about the {:.0f} cycles of a hit in inc_after_inc", traced),
                        fmt::format("{:.0f}", chased)});
  }
  return findings;
}

std::map<std::string, std::string> titles() {
  return {{"l1_latency", "Constant L1 cache latency"},
          {"l15_latency", "Constant L1.5 cache latency"},
          {"chase", "Constant memory latency by footprint"},
          {"l1_size", "Constant L1 cache size"},
          {"line_size", "Constant L1 cache line size"},
          {"l15_line_size", "Constant L1.5 cache line size"},
          {"imc", "Immediate constant, cold"},
          {"imc_after_imc", "Immediate constant after an immediate pass"},
          {"imc_after_inc", "Immediate constant after an indexed pass"},
          {"inc", "Indexed constant, cold"},
          {"inc_after_imc", "Indexed constant after an immediate pass"},
          {"inc_after_inc", "Indexed constant after an indexed pass"},
          {"clock_read", "Cost of reading the clock"},
          {"add_registers", "Adding two registers"},
          {"add_constant", "Adding a cached constant"},
          {"add_cold_constants", "Adding two cold constants"}};
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  return {
      {.name = "constant",
       .group = "microbench",
       .summary = "Latency and geometry of the constant caches",
       .lesson =
           "Constant memory is read in two ways. A constant whose address the compiler knows is "
           "an operand or a uniform load, and costs almost nothing once cached. One indexed "
           "by a register takes a load instruction and tens of cycles. Behind both lies a "
           "small L1, and behind that a larger and slower L1.5.",
       .notes = {"Traces and adds include the cost of reading the clock, which is given as "
                 "clock_read and never subtracted."},
       .workload = workload,
       .metrics = with_titles(metrics(), titles()),
       .cross_check = cross_check}};
}

}  // namespace warpgauge::constant_suite
