#include <algorithm>
#include <cmath>

#include "kit/spec/derivations.hpp"
#include "suites/burn/plan.hpp"
#include "suites/burn/windows.hpp"

namespace warpgauge::burn_suite {

std::vector<Window> windows_of(const Evidence& evidence) {
  std::vector<Window> windows;
  double end_s = 0;
  for (const Series* series : evidence.all(kWindow)) {
    const double length_s = median_of(*series) / 1e9;
    end_s += length_s;
    // The last window of a burn that was stopped ends before its planned time.
    const double second = std::min(param(series->at, kTimeAxis), std::ceil(end_s));
    const double product = 2 * param(series->work, "rows") * param(series->work, "columns") *
                           param(series->work, "depth");
    windows.push_back({{{kTimeAxis, static_cast<std::int64_t>(second)}},
                       end_s,
                       length_s,
                       product * param(series->seen, "products"),
                       param(series->seen, "wrong_results")});
  }
  return windows;
}

double tflops_of(std::span<const Window> windows) {
  double operations = 0, length_s = 0;
  for (const Window& window : windows) {
    operations += window.operations;
    length_s += window.length_s;
  }
  return operations / length_s / 1e12;
}

double wrong_results_of(std::span<const Window> windows) {
  double count = 0;
  for (const Window& window : windows) count += window.wrong_results;
  return count;
}

std::vector<Readings> readings_under_load(const Evidence& evidence, const char* channel_name,
                                          double from_s) {
  const std::vector<Window> windows = windows_of(evidence);
  const Telemetry& telemetry = evidence.block.telemetry;
  const auto times = telemetry.find(channel::kTimeMs), values = telemetry.find(channel_name);
  if (times == telemetry.end() || values == telemetry.end())
    throw NoValue{"the driver gave no readings of it"};
  const double start_ms = param(evidence.all(kWindow).front()->seen, "start_ms");
  std::vector<Readings> found;
  for (std::size_t index = 0; index < times->second.size(); ++index) {
    const double time_s = (static_cast<double>(times->second[index]) - start_ms) / 1e3;
    const auto window = std::ranges::lower_bound(windows, time_s, {}, &Window::end_s);
    if (time_s < from_s || window == windows.end()) continue;
    if (found.empty() || found.back().at != window->at) found.push_back({window->at, {}});
    found.back().values.push_back(static_cast<double>(values->second.at(index)));
  }
  if (found.empty()) throw NoValue{"the burn was too short for a reading under load"};
  return found;
}

}  // namespace warpgauge::burn_suite
