#include "suites/green-context/activity.hpp"

namespace warpgauge::green_context_suite {

clockid_t trace_clock(bool under_wsl) {
  return under_wsl ? CLOCK_MONOTONIC_RAW : CLOCK_MONOTONIC;
}

std::int64_t now_ns(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec;
}

Timings timings_of(const Activity& activity, std::string_view name, std::int64_t since_ns) {
  Timings timings;
  for (const KernelRun& kernel : activity.kernels) {
    const auto entry = activity.entered_ns.find(kernel.correlation);
    if (kernel.name.find(name) == std::string::npos || entry == activity.entered_ns.end()) continue;
    const std::int64_t entered_ns = entry->second;
    if (since_ns <= entered_ns && entered_ns < kernel.start_ns && kernel.start_ns < kernel.end_ns) {
      timings.start_ns.push_back(kernel.start_ns - entered_ns);
      timings.exec_ns.push_back(kernel.end_ns - kernel.start_ns);
    }
  }
  return timings;
}

}  // namespace warpgauge::green_context_suite
