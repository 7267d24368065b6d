#pragma once

#include <optional>

namespace warpgauge {

/// Past `peak` a figure draws a warning; past `impossible`, an error.
struct Limit {
  double peak = 0;
  double impossible = 0;
  /// A stand-in where the hardware's own figure cannot be known: no percent of peak is shown.
  bool nominal = false;

  [[nodiscard]] Limit scaled(double factor) const {
    return {peak * factor, impossible * factor, nominal};
  }
};

/// What a GPU can do at most. Empty where no limit holds or none can be known.
struct Limits {
  std::optional<Limit> memory_gbs;
  std::optional<Limit> fp32_tflops;
  std::optional<Limit> sm_clock_ghz;
  std::optional<Limit> link_gbs;  ///< In one direction.
};

}  // namespace warpgauge
