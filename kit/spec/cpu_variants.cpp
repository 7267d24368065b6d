#include "kit/spec/cpu_variants.hpp"

namespace warpgauge {

std::size_t earlier_cpu_count(std::size_t count, const std::optional<Device>& device) {
  return device ? 3 * count : count;
}

Bound cpu_ceiling(double per_thread, bool threaded, std::string basis) {
  return {Bound::Side::ceiling, std::move(basis), [=](const Machine& machine) {
            const double threads = threaded ? static_cast<double>(machine.host.cpu_count) : 1;
            return Limit{per_thread, 2 * per_thread, /*nominal=*/true}.scaled(threads);
          }};
}

Findings cross_check_threads(const Evidence& evidence, const Machine& machine) {
  for (const Series& series : evidence.block.series) {
    const auto threads = series.seen.find("threads");
    if (threads == series.seen.end()) continue;
    if (threads->second >= 1 && threads->second <= machine.host.cpu_count) continue;
    return {{Code::inconsistent, label_of(series.name, series.at),
             "1 to " + std::to_string(machine.host.cpu_count) + " threads, as the host has CPUs",
             std::to_string(threads->second)}};
  }
  return {};
}

}  // namespace warpgauge
