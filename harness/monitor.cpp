#include "harness/monitor.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "harness/card_reader.hpp"
#include "harness/interrupt.hpp"
#include "harness/programs.hpp"
#include "kit/spec/protocol.hpp"
#include "schema/finding.hpp"
#include "schema/health.hpp"
#include "schema/machine_io.hpp"
#include "validator/conditions.hpp"

namespace warpgauge {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A reading takes locks in the driver, so readings are rare enough not to move a median.
constexpr auto kReadingInterval = 250ms;
// Most suites of a check last under a second, and still need a few readings under their load.
constexpr auto kEarlyInterval = 150ms;
constexpr std::int64_t kEarlyReadings = 4;

/// An empty optional orders before any value, so std::max keeps what is known.
void keep_highest(Conditions& highest, const Conditions& now) {
  highest.readings += now.readings;
  if (now.throttled_readings) {
    highest.throttled_readings = highest.throttled_readings.value_or(0) + *now.throttled_readings;
  }
  for (const std::string& reason : now.throttle_reasons) {
    if (std::ranges::count(highest.throttle_reasons, reason) == 0)
      highest.throttle_reasons.push_back(reason);
  }
  highest.other_gpu_processes = std::max(highest.other_gpu_processes, now.other_gpu_processes);
  highest.sm_clock_khz = std::max(highest.sm_clock_khz, now.sm_clock_khz);
  highest.temperature_c = std::max(highest.temperature_c, now.temperature_c);
  highest.power_mw = std::max(highest.power_mw, now.power_mw);
  highest.display_active = std::max(highest.display_active, now.display_active);
}

Conditions with_host(Conditions conditions, const HostLoadMeter& load) {
  conditions.host_load_percent = load.percent();
  conditions.cpu_quota_millicores = read_cpu_quota_millicores();
  return conditions;
}

bool shows_more_users(const Conditions& now, const Conditions& first) {
  const auto holds_memory = [](const Conditions& conditions) {
    return value_of(conditions.states, state::kMemoryInUse) == 1;
  };
  return now.other_gpu_processes > first.other_gpu_processes.value_or(0) ||
         (holds_memory(now) && !holds_memory(first));
}

}  // namespace

Params rise_between(const Params& before, const Params& after) {
  Params rise;
  for (const auto& [key, count] : after) {
    const auto earlier = before.find(key);
    if (earlier != before.end()) {
      if (count >= earlier->second) rise[key] = count - earlier->second;
    } else if (key.starts_with(counter::kXidPrefix) && before.contains(counter::kXidEvents)) {
      rise[key] = count;
    }
  }
  return rise;
}

Monitor::Monitor(const std::filesystem::path& programs, const std::optional<NumberedGpu>& gpu,
                 PciePath path, std::chrono::seconds answer_limit)
    : programs_(programs), path_(std::move(path)), answer_limit_(answer_limit) {
  if (!gpu) return;
  card_ = gpu->identity;
  probe_.emplace(std::vector<std::string>{program_path(programs, "probe"), "--watch",
                                          std::to_string(gpu->index)});
}

GpuReading Monitor::ask_probe(std::string_view request) {
  if (!probe_) return {.conditions = {.states = states_after_stall_}};
  const Clock::time_point asked = Clock::now();
  bool alive = probe_->send(std::string{request} + "\n");
  // A burn that was told to stop still gets its last reading, if that comes at once.
  while (alive && !probe_->output.ends_with('\n') &&
         Clock::now() - asked < (interrupted() ? 1s : answer_limit_)) {
    alive = !probe_->poll(100ms);
  }
  try {
    GpuReading now =
        reading_from(parse_json(std::exchange(probe_->output, ""), "the probe"), "the probe");
    add_kernel_log(programs_, card_, now.conditions.states);
    return now;
  } catch (const FormatError&) {
    probe_->kill(50ms);
    probe_.reset();
  }
  if (Clock::now() - asked >= answer_limit_) {
    states_after_stall_[state::kStalls] = 1;
    add_kernel_log(programs_, card_, states_after_stall_);
  }
  return {.conditions = {.states = states_after_stall_}};
}

Conditions Monitor::read_first_idle() {
  GpuReading now = ask_probe(kHealthRequest);
  counters_ = now.counters;
  lifetime_counters_ = now.lifetime_counters;
  // The utilization covers up to a second, so it may still be that of a job that has just ended.
  constexpr int kMostTries = 5;
  for (int tries = 0; tries < kMostTries && sign_of_work({}, {now.conditions}); ++tries) {
    std::this_thread::sleep_for(kReadingInterval);
    now = ask_probe(kHealthRequest);
  }
  // The probe's own start is no load of other programs, so the host is watched only from here.
  const HostLoadMeter after_start;
  std::this_thread::sleep_for(50ms);
  first_idle_ = with_host(now.conditions, after_start);
  return *first_idle_;
}

Conditions Monitor::read_idle() {
  if (!first_idle_) return read_first_idle();
  const Conditions first = *first_idle_;
  Conditions now = ask_probe(kHealthRequest).conditions;
  // The driver may need a moment to forget the last suite's process and free its memory.
  constexpr int kMostTries = 10;
  for (int tries = 0; tries < kMostTries && shows_more_users(now, first); ++tries) {
    std::this_thread::sleep_for(50ms);
    now = ask_probe(kHealthRequest).conditions;
  }
  if (has_run_suite_) now.states.erase(state::kUtilizationPercent);  // It is the last suite's.
  // The pause between two suites is too short to show the host's load. The suites' own times do.
  now.cpu_quota_millicores = first.cpu_quota_millicores;
  if (!has_run_suite_) now.host_load_percent = first.host_load_percent;
  return now;
}

void Monitor::start() {
  has_run_suite_ = true;
  during_ = latest_ = {};
  telemetry_ = {};
  load_ = {};
  start_ = Clock::now();
  next_reading_ = start_ + kEarlyInterval;
}

void Monitor::tick() {
  if (Clock::now() < next_reading_) return;
  GpuReading now = ask_probe("");
  std::optional<std::int64_t>& processes = now.conditions.other_gpu_processes;
  if (processes > 0) --processes.value();  // One is the suite.
  keep_highest(during_, now.conditions);
  path_.read();
  telemetry_.add((Clock::now() - start_) / 1ms, now);
  latest_ = std::move(now.conditions);
  next_reading_ = during_.readings < kEarlyReadings
                      ? std::max(next_reading_ + kEarlyInterval, Clock::now() + kEarlyInterval / 2)
                      : Clock::now() + kReadingInterval;
}

void Monitor::stop(Block& block) {
  block.telemetry = telemetry_.finish();
  block.conditions.during = with_host(during_, load_);
  GpuReading after = ask_probe(kHealthRequest);
  // These may still be the suite's own.
  after.conditions.states.erase(state::kMemoryInUse);
  after.conditions.states.erase(state::kUtilizationPercent);
  after.conditions.states.merge(path_.take_states());
  block.conditions.during.states = std::move(after.conditions.states);
  // Counted from the end of the last suite, so that nothing between two suites is missed.
  block.conditions.counters = rise_between(counters_, after.counters);
  for (const auto& [key, count] : after.counters) counters_[key] = count;
  for (const auto& [key, count] : after.lifetime_counters) lifetime_counters_[key] = count;
}

Params Monitor::private_counters() const {
  Params all = counters_;
  for (const auto& [key, count] : lifetime_counters_) all[counter::kLifetimePrefix + key] = count;
  return all;
}

}  // namespace warpgauge
