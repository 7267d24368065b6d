// The published record, in a terminal.
#pragma once

#include <string_view>
#include <vector>

#include "analysis/aggregate.hpp"
#include "report/document.hpp"

namespace warpgauge {

using Groups = std::vector<const Group*>;

/// The GPUs, and then the CPUs.
Groups all_groups(const Record& record);

/// The groups that a person means by `query`, whatever its case and punctuation: the one with that
/// key; or else those whose names have all its words; or else those whose names contain it.
Groups find_groups(const Record& record, std::string_view query);

/// A line for each group, and the GPUs' headline figures side by side.
Document overview_document(const Record& record, const Groups& groups);

/// Each figure of each group with its count and range, and the runs behind them.
Document groups_document(const Record& record, const Groups& groups, bool with_points);

}  // namespace warpgauge
