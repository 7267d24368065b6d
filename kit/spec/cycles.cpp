#include "kit/spec/cycles.hpp"

#include <fmt/format.h>

#include "kit/spec/derivations.hpp"

namespace warpgauge {
namespace {

/// Two ticks of the nanosecond clock on the GPUs where it is coarsest.
constexpr double kTimerSlackNs = 2048;
/// A GPU may throttle, so a clock below this share of the one at start-up is only a warning.
constexpr double kSlowShare = 0.5;

}  // namespace

void cross_check_cycles(const Evidence& evidence, const Machine& machine, std::string_view name,
                        Findings& findings) {
  const std::optional<Limit>& limit = machine.limits.sm_clock_ghz;
  const std::optional<DeviceView>& view = evidence.block.device;
  const double start_up_ghz =
      view ? static_cast<double>(view->spin_cycles) / static_cast<double>(view->spin_ns) : 0;
  for (const Series* series : evidence.all(name)) {
    const double ns = param(series->seen, "median_ns");
    const double cycles = median_of(*series);
    const std::string label = label_of(series->name, series->at);
    const std::string found = fmt::format("{:.0f} cycles in {:.0f} ns", cycles, ns);
    if (limit && cycles > (ns + kTimerSlackNs) * limit->impossible) {
      findings.push_back({Code::inconsistent, label,
                          fmt::format("a clock of at most {:.2f} GHz", limit->impossible), found});
    } else if (cycles < (ns - kTimerSlackNs) * start_up_ghz * kSlowShare) {
      findings.push_back({Code::suite_caveat, label,
                          fmt::format("a clock near the {:.2f} GHz at start-up", start_up_ghz),
                          found});
    }
  }
}

}  // namespace warpgauge
