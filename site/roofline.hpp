// The roofs of a roofline chart, from the metrics whose specs name one.
#pragma once

#include <span>
#include <vector>

#include "site/render.hpp"

namespace warpgauge::site {

struct MeasuredRoof {
  Roof roof;
  SuiteMetric source;
  double value = 0;  ///< In GB/s or TFLOP/s.
};

/// The highest figure for each label: bandwidths first, and each kind from the lowest up.
std::vector<MeasuredRoof> roofs_of(std::span<const Suite> suites, const Group& group);

/// The `roofline` of _figures.html. False if the group has no roof.
Value roofline_view(std::span<const Suite> suites, const Group& group);

}  // namespace warpgauge::site
