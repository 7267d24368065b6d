#pragma once

#include <optional>

#include "schema/results.hpp"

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

/// A fingerprint with the limits that follow from it.
struct Machine : Fingerprint {
  Limits limits;
};

/// The limits that follow from a fingerprint, by rules that name no card.
Limits limits_of(const Gpu& gpu);

Machine machine_of(const Fingerprint& fingerprint);
Machine machine_of(const Results& results);

/// GB/s in one direction of a PCIe link. Empty for a generation that this version does not know.
std::optional<double> pcie_gbs(std::int64_t generation, std::int64_t lanes);

}  // namespace warpgauge
