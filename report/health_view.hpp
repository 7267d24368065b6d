#pragma once

#include "report/document.hpp"
#include "schema/results.hpp"

namespace warpgauge {

/// Appends the clocks, temperatures and power under each suite's load, the GPU's health over the
/// run, and every fault with its place. Appends nothing for a run without readings.
void add_health(Document& document, const Results& results);

}  // namespace warpgauge
