// Reads a folder of published runs. They were validated when they were approved, and are not
// validated again: a new check never unpublishes a run.
#pragma once

#include <filesystem>

#include "analysis/aggregate.hpp"

namespace warpgauge {

// Both throw FormatError, naming the first damaged file.

/// Every run at any depth of the folder, in the order of their paths.
Record load_record(const std::filesystem::path& folder);

/// The runs of the same slug as `run`, power-capped ones too, without `run`'s own measurements.
/// `run` must have a GPU.
Record load_peers(const std::filesystem::path& folder, const Results& run);

}  // namespace warpgauge
