#pragma once

#include "analysis/compare.hpp"
#include "report/document.hpp"

namespace warpgauge {

Document comparison_document(const Comparison& comparison, bool with_points);

}  // namespace warpgauge
