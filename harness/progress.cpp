#include "harness/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "support/text.hpp"

namespace warpgauge {

Progress::Progress(const std::string& prefix, const std::string& suite, std::size_t position,
                   std::size_t suite_count)
    : label_(fmt::format("{}{:<8}{:<15}", prefix, fmt::format("[{}/{}]", position, suite_count),
                         suite)),
      on_terminal_(::isatty(STDERR_FILENO) != 0) {}

void Progress::print(const std::string& text) const {
  std::cerr << (on_terminal_ ? "\r\033[K" : "") + label_ + text;
}

void Progress::show_bar(std::size_t records_done, std::size_t records_planned) const {
  constexpr std::size_t kWidth = 30;
  if (!on_terminal_ || records_planned == 0) return;
  const std::size_t filled = std::min(kWidth, kWidth * records_done / records_planned);
  print(std::string(filled, '#') + std::string(kWidth - filled, '.'));
}

void Progress::show_load(std::int64_t seconds_left, const std::string& status,
                         const Conditions& now) const {
  std::string text = fmt::format("{}:{:02} left, {}", seconds_left / 60, seconds_left % 60, status);
  if (now.temperature_c) text += fmt::format(", {} C", *now.temperature_c);
  if (now.sm_clock_khz) text += fmt::format(", {} MHz", *now.sm_clock_khz / 1000);
  if (now.power_mw) text += fmt::format(", {} W", *now.power_mw / 1000);
  print(text);
}

void Progress::finish(const Block& block) const {
  const Outcome& outcome = block.outcome;
  if (outcome.reason)
    return print(fmt::format("{}: {}\n", name_of(outcome.status), *outcome.reason));
  if (!block.faults.empty())
    return print("FAULT: " + printable(fault_text(block.faults.front())) + "\n");
  print(fmt::format("ok in {:.1f} s\n", static_cast<double>(outcome.wall_ns) / 1e9));
}

void Progress::abandon() const {
  print("interrupted\n");
}

}  // namespace warpgauge
