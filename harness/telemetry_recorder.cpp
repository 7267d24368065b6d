#include "harness/telemetry_recorder.hpp"

#include <algorithm>

namespace warpgauge {
namespace {

Params channels_of(const GpuReading& reading) {
  const Conditions& now = reading.conditions;
  Params channels = reading.channels;
  if (now.sm_clock_khz) channels[channel::kSmClockMhz] = *now.sm_clock_khz / 1000;
  if (now.temperature_c) channels[channel::kTemperatureC] = *now.temperature_c;
  if (now.power_mw) channels[channel::kPowerMw] = *now.power_mw;
  if (!now.throttled_readings) return channels;
  std::int64_t& bits = channels[channel::kThrottleReasons];
  for (const auto& [bit, name] : kThrottleReasons) {
    if (std::ranges::count(now.throttle_reasons, name) > 0) bits |= bit;
  }
  return channels;
}

}  // namespace

void TelemetryRecorder::add(std::int64_t time_ms, const GpuReading& reading) {
  Params channels = channels_of(reading);
  if (channels.empty() || offered_++ % stride_ != 0) return;
  channels[channel::kTimeMs] = time_ms;
  kept_.push_back(std::move(channels));
  if (kept_.size() <= kMostSamples) return;
  std::size_t position = 0;
  std::erase_if(kept_, [&position](const Params&) { return position++ % 2 != 0; });
  stride_ *= 2;
}

Telemetry TelemetryRecorder::finish() const {
  Params counts;
  for (const Params& reading : kept_) {
    for (const auto& [name, value] : reading) ++counts[name];
  }
  std::erase_if(counts,
                [this](const auto& count) { return 2 * count.second <= std::ssize(kept_); });
  Telemetry telemetry;
  for (const Params& reading : kept_) {
    const auto is_given = [&reading](const auto& count) { return reading.contains(count.first); };
    if (!std::ranges::all_of(counts, is_given)) continue;
    for (const auto& [name, count] : counts) telemetry[name].push_back(reading.at(name));
  }
  return telemetry;
}

}  // namespace warpgauge
