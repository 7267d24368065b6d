#include "harness/monitor.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "harness/interrupt.hpp"
#include "harness/programs.hpp"
#include "schema/finding.hpp"
#include "schema/machine_io.hpp"

namespace warpgauge {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A reading takes locks in the driver, so readings are rare enough not to move a median.
constexpr auto kReadingInterval = 250ms;
constexpr auto kAnswerLimit = 30s;

/// An empty optional orders before any value, so std::max keeps what is known.
void keep_highest(Conditions& worst, const Conditions& now) {
  worst.readings += now.readings;
  if (now.throttled_readings) {
    worst.throttled_readings = worst.throttled_readings.value_or(0) + *now.throttled_readings;
  }
  for (const std::string& reason : now.throttle_reasons) {
    if (std::ranges::count(worst.throttle_reasons, reason) == 0)
      worst.throttle_reasons.push_back(reason);
  }
  worst.other_gpu_processes = std::max(worst.other_gpu_processes, now.other_gpu_processes);
  worst.sm_clock_khz = std::max(worst.sm_clock_khz, now.sm_clock_khz);
  worst.temperature_c = std::max(worst.temperature_c, now.temperature_c);
  worst.power_mw = std::max(worst.power_mw, now.power_mw);
  worst.display_active = std::max(worst.display_active, now.display_active);
}

Conditions with_host(Conditions conditions, const HostLoadMeter& load) {
  conditions.host_load_percent = load.percent();
  conditions.cpu_quota_millicores = read_cpu_quota_millicores();
  return conditions;
}

}  // namespace

Monitor::Monitor(const std::filesystem::path& programs, std::optional<int> gpu_index) {
  if (!gpu_index) return;
  probe_.emplace(std::vector<std::string>{program_path(programs, "probe"), "--watch",
                                          std::to_string(*gpu_index)});
}

Conditions Monitor::read_gpu() {
  if (!probe_) return {};
  const Clock::time_point deadline = Clock::now() + kAnswerLimit;
  bool alive = probe_->send("\n");
  while (alive && !probe_->output.ends_with('\n') && Clock::now() < deadline && !interrupted()) {
    alive = !probe_->poll(100ms);
  }
  try {
    return conditions_from(parse_json(std::exchange(probe_->output, ""), "the probe"), "the probe");
  } catch (const FormatError&) {
    probe_.reset();
    return {};
  }
}

Conditions Monitor::read_idle() {
  const Conditions gpu = read_gpu();
  const HostLoadMeter load;
  std::this_thread::sleep_for(50ms);
  return with_host(gpu, load);
}

void Monitor::start() {
  during_ = {};
  load_ = {};
  next_reading_ = Clock::now() + kReadingInterval;
}

void Monitor::tick() {
  if (Clock::now() < next_reading_) return;
  Conditions now = read_gpu();
  if (now.other_gpu_processes > 0) --*now.other_gpu_processes;  // One is the suite.
  keep_highest(during_, now);
  next_reading_ = Clock::now() + kReadingInterval;
}

Conditions Monitor::stop() {
  return with_host(during_, load_);
}

}  // namespace warpgauge
