// Finding a GPU or CPU in the record by what a person types.
#pragma once

#include <string_view>
#include <vector>

#include "analysis/aggregate.hpp"

namespace warpgauge {

using Groups = std::vector<const Group*>;

/// The GPUs, and then the CPUs.
Groups all_groups(const Record& record);

/// The groups that a person means by `query`, whatever its case and punctuation: the one with that
/// key; or else those whose names have all its words; or else those whose names contain it.
Groups find_groups(const Record& record, std::string_view query);

}  // namespace warpgauge
