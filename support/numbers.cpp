#include "support/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace warpgauge {

std::string number_text(double value) {
  constexpr int kDigits = 4, kMostDecimals = 6;
  if (value == 0) return "0";
  if (value == std::round(value)) return fmt::format("{:.0f}", value);
  // Rounding may carry into a new digit: 99.996 is "100.0".
  constexpr double kCarry = 1 / (1 - 0.5e-4);
  const int whole_digits = static_cast<int>(std::floor(std::log10(std::abs(value) * kCarry))) + 1;
  return fmt::format("{:.{}f}", value, std::clamp(kDigits - whole_digits, 0, kMostDecimals));
}

std::string quantity_text(double value, std::string_view unit) {
  return number_text(value) + (unit.empty() || unit == "%" ? "" : " ") + std::string{unit};
}

std::string percent_text(std::optional<double> percent) {
  return percent ? fmt::format("{:.1f}%", *percent) : "";
}

std::string change_text(double percent) {
  return std::abs(percent) < 0.05 ? "0.0%" : fmt::format("{:+.1f}%", percent);
}

std::string range_text(double min, double max) {
  const std::string low = number_text(min), high = number_text(max);
  return low == high ? low : low + " to " + high;
}

std::string exact_text(double value) {
  return fmt::format("{}", value);
}

std::string bytes_text(std::int64_t bytes) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
  std::size_t unit = 0;
  for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return std::to_string(bytes) + " " + kUnits.at(unit);
}

std::string count_text(std::int64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string{noun} + (count == 1 ? "" : "s");
}

}  // namespace warpgauge
