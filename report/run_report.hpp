// Everything that one valid run measured. The specs say how to show it: no suite is named here.
#pragma once

#include <string>

#include "report/document.hpp"
#include "schema/results.hpp"

namespace warpgauge {

/// The machine, each suite's figures, the GPU's health, and then the summary.
Document report_document(const Results& results);

/// The headline figures, and the suites that were not measured.
Document summary_document(const Results& results);

/// A row for each value, point and statistic, unrounded, and one for each thing that was skipped.
std::string report_csv(const Results& results);

}  // namespace warpgauge
