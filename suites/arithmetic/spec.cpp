#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "hardware/models.hpp"
#include "kit/spec/cycles.hpp"
#include "kit/spec/derivations.hpp"
#include "suites/arithmetic/layout.hpp"
#include "support/statistics.hpp"

namespace warpgauge::arithmetic_suite {
namespace {

/// Boost clocks differ from card to card, so a rate repeats less closely than a figure a clock.
constexpr double kRateTolerancePercent = 15;
constexpr double kSlowestHealthySm = 1.10;
/// What a count of cycles may be off by.
constexpr double kCounterSlack = 1.02;
constexpr std::size_t kFewestLaunches = 5;

struct Type {
  const char* key;
  const char* label;
  int PlainRates::*rate;
  int instruction_operations;
  int best_rate;  ///< Operations an SM and cycle on the best architecture.
  std::size_t launches;
};

// FP32 runs for 0.4 s on an H100, so that the clock settles and the monitor's readings see it.
constexpr Type kFp32{"fp32", "FP32", &PlainRates::fp32, 2, 256, 400};
constexpr Type kFp64{"fp64", "FP64", &PlainRates::fp64, 2, 128, 60};
constexpr Type kFp16{"fp16", "FP16", &PlainRates::fp16, 4, 512, 60};
constexpr std::array kTypes{&kFp32, &kFp64, &kFp16};

std::string cycles_series(const Type& type) {
  return std::string{type.key} + "_cycles";
}

/// Enough for 1 to 3 ms, which a desktop seldom interrupts. The capabilities are listed here and
/// not read from the table of rates, so that correcting that table changes no workload.
std::int64_t thread_instructions(const Type& type, const Device& device) {
  constexpr std::int64_t kAtFullRate = 1 << 18;
  constexpr std::array kWithFastFp64{60, 70, 80, 90, 100};
  const int capability = capability_of(device);
  if (&type == &kFp64)
    return kAtFullRate / (std::ranges::count(kWithFastFp64, capability) != 0 ? 2 : 64);
  return &type == &kFp16 && capability == 61 ? kAtFullRate / 128 : kAtFullRate;
}

Workload workload(const std::optional<Device>& device, const Options&) {
  Workload planned;
  for (const Type* type : kTypes) {
    const std::int64_t instructions = thread_instructions(*type, device.value());
    const Params work{{"blocks", device.value().sm_count},
                      {"block_operations", instructions * kThreads * type->instruction_operations},
                      {"thread_instructions", instructions},
                      {"seed", kSeed}};
    planned.push_back({type->key, {}, work, type->launches, Timer::gpu, kFewestLaunches});
    planned.push_back({.name = cycles_series(*type),
                       .work = work,
                       .count = type->launches,
                       .timer = Timer::cycles,
                       .least_count = kFewestLaunches,
                       .overlaps = true});
  }
  // Under MPS, a share of a card may be given other SMs from launch to launch.
  for (const char* name : {"sm_numbers", "sm_cycles"})
    planned.push_back({name, {}, {}, kMostSamples, Timer::none, /*least_count=*/1});
  return planned;
}

double tera_operations_per_second(const Series& series, double ns) {
  return param(series.work, "blocks") * param(series.work, "block_operations") / ns / 1e3;
}

double operations_per_cycle(const Series& series, double cycles) {
  return param(series.work, "block_operations") / cycles;
}

double clock_ghz(const Series& cycles) {
  return median_of(cycles) / param(cycles.seen, "median_ns");
}

Metric slowest_sm(const Evidence& evidence) {
  const Samples& sms = evidence.one("sm_numbers").samples;
  const Series& cycles = evidence.one("sm_cycles");
  if (sms.size() != cycles.samples.size()) throw NoValue{"the log does not number each SM"};
  const double median = median_of(cycles);
  std::vector<Point> points;
  points.reserve(sms.size());
  for (std::size_t index = 0; index < sms.size(); ++index)
    points.push_back(
        {{{kSmAxis, sms[index]}}, static_cast<double>(cycles.samples[index]) / median});
  return metric_of(std::move(points), Pick::highest);
}

/// Whether this very card is known to have the rate of its architecture. An H20 or H800 has a
/// fraction of the FP64, and the FP16 of capability 10 is known only to a factor of two.
bool is_rate_certain(const Type& type, const Gpu& gpu, const Architecture& architecture) {
  if (&type == &kFp32) return true;
  if (architecture.rates_are_guessed) return false;
  if (&type == &kFp16) return architecture.capability / 10 != 10;
  return architecture.plain.fp64 < type.best_rate || has_full_fp64(gpu);
}

/// Only the FP32 lanes of every architecture are known well enough to reject a run by them.
std::optional<Limit> per_clock_limit(const Type& type, const Machine& machine) {
  const Architecture* const architecture = machine.gpu ? find_architecture(*machine.gpu) : nullptr;
  if (architecture == nullptr || architecture->plain.*type.rate == 0) return std::nullopt;
  const double peak = architecture->plain.*type.rate;
  return Limit{peak, kCounterSlack * (&type == &kFp32 ? peak : type.best_rate),
               /*nominal=*/!is_rate_certain(type, machine.gpu.value(), *architecture)};
}

std::optional<Limit> rate_limit(const Type& type, const Machine& machine) {
  const std::optional<Limit> per_clock = per_clock_limit(type, machine);
  const std::optional<Limit>& ghz = machine.limits.sm_clock_ghz;
  if (!per_clock || !ghz) return std::nullopt;
  return Limit{per_clock->peak * ghz->peak, per_clock->impossible * ghz->impossible,
               per_clock->nominal || ghz->nominal}
      .scaled(static_cast<double>(machine.gpu.value().sm_count) / 1e3);
}

/// A clock that is set to its maximum can measure a little above it.
std::optional<Limit> clock_limit(const Machine& machine) {
  const std::optional<Limit>& ghz = machine.limits.sm_clock_ghz;
  if (!ghz) return std::nullopt;
  return Limit{std::min(ghz->peak * kCounterSlack, ghz->impossible), ghz->impossible,
               /*nominal=*/true}
      .scaled(1e3);
}

MetricSpec rate(const Type& type) {
  MetricSpec metric{
      .key = type.key,
      .title = fmt::format("{} arithmetic", type.label),
      .summary = fmt::format("{} multiply-adds{}, without tensor cores", type.label,
                             &type == &kFp16 ? " on packed pairs" : ""),
      .unit = "TFLOP/s",
      .family = "Plain arithmetic",
      .headline = &type == &kFp32,
      .tolerance_percent = kRateTolerancePercent,
      .bound = {Bound::Side::ceiling, fmt::format("the {} units", type.label),
                [&type](const Machine& machine) { return rate_limit(type, machine); }},
      .derive = single(type.key, tera_operations_per_second)};
  if (&type != &kFp16) metric.roof = Roof{Roof::Kind::compute, type.label};
  if (&type == &kFp32) {
    metric.aspect = Aspect::arithmetic;
    metric.verdict_title = "FP32 arithmetic";
  }
  return metric;
}

/// Hopper reaches 99% of its peak in each type. Our kernels were not timed on other GPUs, where
/// public ones reach 93% and more in FP32, and in FP64 where that is fast. Slow FP64 differs from
/// model to model, and so does the instruction that gives FP16 its full rate.
std::optional<double> per_clock_floor(const Type& type, const Machine& machine) {
  const std::optional<Limit> limit = per_clock_limit(type, machine);
  if (!machine.gpu || !limit || limit->nominal) return std::nullopt;
  const Gpu& gpu = *machine.gpu;
  const bool is_hopper = capability_of(gpu) == 90;
  const bool is_known = &type == &kFp32 || (is_server_card(gpu) && has_full_fp64(gpu) &&
                                            (&type == &kFp16 ? is_hopper : limit->peak >= 64));
  return is_known ? std::optional{limit->peak * (is_hopper ? 0.92 : 0.85)} : std::nullopt;
}

MetricSpec per_clock(const Type& type) {
  MetricSpec metric{
      .key = std::string{type.key} + "_per_clock",
      .title = fmt::format("{} arithmetic per clock", type.label),
      .summary = fmt::format("{} operations of one SM in one cycle", type.label),
      .unit = "ops/cycle",
      .family = "Plain arithmetic of one SM",
      .tolerance_percent = kGpuTolerancePercent,
      .bound = {Bound::Side::ceiling, fmt::format("the {} units of an SM", type.label),
                [&type](const Machine& machine) { return per_clock_limit(type, machine); }},
      .derive = single(cycles_series(type), operations_per_cycle)};
  metric.aspect = Aspect::arithmetic;
  metric.floor = Floor{metric.bound.basis,
                       [&type](const Machine& machine) { return per_clock_floor(type, machine); }};
  if (&type == &kFp32) metric.verdict_title = "FP32 per clock";
  return metric;
}

std::vector<MetricSpec> metrics() {
  return {rate(kFp32),
          rate(kFp64),
          rate(kFp16),
          per_clock(kFp32),
          per_clock(kFp64),
          per_clock(kFp16),
          {.key = "clock",
           .title = "Clock under load",
           .summary = "The SM clock under the FP32 load, as cycles over time",
           .unit = "MHz",
           .family = "Clock under load",
           .aspect = Aspect::clock,
           .verdict_title = "Clock under load",
           .bound = {Bound::Side::ceiling, "the SM clock", clock_limit},
           .derive =
               [](const Evidence& evidence) {
                 return Metric{.value = 1e3 * clock_ghz(evidence.one(cycles_series(kFp32)))};
               }},
          {.key = "slowest_sm",
           .title = "Slowest SM against the others",
           .summary = "The slowest SM's cycles over the median SM's, for the same FP32 work",
           .unit = "x",
           .axis = kSmAxis,
           .better = Better::lower,
           .family = "SM against SM",
           .aspect = Aspect::arithmetic,
           .floor = Floor{"the median SM", [](const Machine&) { return kSlowestHealthySm; }},
           .bound = unbounded("it is a ratio, and each SM's cycles are checked on their own"),
           .derive = slowest_sm}};
}

/// The rate is timed by events around the launch, and its three factors from inside it.
void check_factors(const Type& type, const Evidence& evidence, Findings& findings) {
  // A launch outlasts its blocks, so only the timers' ticks can put the rate above the product.
  constexpr double kMostShare = 1.05;
  constexpr double kLeastUsualShare = 0.8;
  const Series& timed = evidence.one(type.key);
  const Series& cycles = evidence.one(cycles_series(type));
  const double sms = param(timed.seen, "sms");
  const double blocks = param(timed.work, "blocks");
  const double per_cycle = operations_per_cycle(cycles, median_of(cycles));
  const double product = sms * per_cycle * clock_ghz(cycles) / 1e3;
  const double found = tera_operations_per_second(timed, median_of(timed));
  const std::string expected =
      fmt::format("about {:.4g} TFLOP/s ({} SMs x {:.4g} operations a cycle x {:.0f} MHz)", product,
                  sms, per_cycle, 1e3 * clock_ghz(cycles));
  if (sms > blocks) {
    findings.push_back({Code::inconsistent, type.key, fmt::format("at most {} SMs", blocks),
                        fmt::format("{}", sms)});
  } else if (found > kMostShare * product) {
    findings.push_back({Code::inconsistent, type.key, expected, fmt::format("{:.4g}", found)});
  } else if (sms < blocks) {
    findings.push_back({Code::suite_caveat, type.key, fmt::format("work on all {} SMs", blocks),
                        fmt::format("it on {}, as if this were a share of the GPU", sms)});
  } else if (found < kLeastUsualShare * product) {
    findings.push_back(
        {Code::suite_caveat, type.key, expected,
         fmt::format("{:.4g}, as if an SM lagged or other work shared the GPU", found)});
  }
}

void check_sms(const Evidence& evidence, const Machine& machine, Findings& findings) {
  const Samples& sms = evidence.one("sm_numbers").samples;
  const Samples& cycles = evidence.one("sm_cycles").samples;
  if (sms.size() != cycles.size() ||
      std::ranges::adjacent_find(sms, std::greater_equal{}) != sms.end()) {
    findings.push_back({Code::inconsistent, "sm_numbers", "a rising number for each SM's cycles",
                        "numbers that are missing, repeated or out of order"});
  }
  const std::optional<Limit> limit = per_clock_limit(kFp32, machine);
  const double fastest =
      operations_per_cycle(evidence.one(kFp32.key), static_cast<double>(std::ranges::min(cycles)));
  if (limit && fastest > limit->impossible) {
    findings.push_back({Code::impossible, "sm_cycles",
                        fmt::format("at most {:.4g} operations a cycle", limit->impossible),
                        fmt::format("an SM with {:.4g}", fastest)});
  }
}

Findings cross_check(const Evidence& evidence, const Machine& machine) {
  Findings findings;
  double wrong_values = 0;
  for (const Type* type : kTypes) {
    if (!evidence.has(type->key)) continue;
    cross_check_cycles(evidence, machine, cycles_series(*type), findings);
    check_factors(*type, evidence, findings);
    wrong_values += param(evidence.one(type->key).seen, "wrong_values");
  }
  if (evidence.has("sm_cycles")) check_sms(evidence, machine, findings);
  if (wrong_values > 0 && evidence.block.faults.empty()) {
    findings.push_back({Code::inconsistent, "", "a fault record for the wrong values",
                        fmt::format("{} wrong values and no record", wrong_values)});
  }
  return findings;
}

}  // namespace

std::vector<SuiteSpec> revisions() {
  return {{.name = "arithmetic",
           .group = "microbench",
           .summary = "The plain floating-point units, and the clock they run at",
           .lesson =
               "A rate is the product of three things: the SMs, the operations that each does in a "
               "cycle, and the clock. Each has its own fault: a share of a card, crippled units, "
               "or a clock that is stuck or throttled. The operations a cycle are the same on "
               "every healthy card of a kind, so they can be judged without another card.",
           .notes = {"One multiply-add counts as two operations."},
           .in_check = true,
           // An H100 stays well below its limit, but a 70 W card such as the T4 does not.
           .reaches_power_limit = true,
           .uses_one_queue = true,
           .options = {{.name = "inject",
                        .help = "act out a fault, to see that it is found",
                        .fallback = "none",
                        .choices = {"none", "bit", "wrong-sm", "slow-sm", "one-stall", "slow-units",
                                    "long-load"}}},
           .workload = workload,
           .metrics = metrics(),
           .cross_check = cross_check}};
}

}  // namespace warpgauge::arithmetic_suite
