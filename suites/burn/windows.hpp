// A burn's log, as its derivations read it. Each function throws NoValue.
#pragma once

#include <span>
#include <vector>

#include "kit/spec/evidence.hpp"

namespace warpgauge::burn_suite {

struct Window {
  Params at;
  double end_s = 0;  ///< Since the load began.
  double length_s = 0;
  double operations = 0;
  double wrong_results = 0;
};

std::vector<Window> windows_of(const Evidence& evidence);

double tflops_of(std::span<const Window> windows);
double wrong_results_of(std::span<const Window> windows);

/// The readings of a telemetry channel that fall into one window.
struct Readings {
  Params at;
  std::vector<double> values;
};

/// Leaves out readings before `from_s` of the load, those after its end, and windows without any.
std::vector<Readings> readings_under_load(const Evidence& evidence, const char* channel_name,
                                          double from_s);

}  // namespace warpgauge::burn_suite
