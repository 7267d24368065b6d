#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/inventory.hpp"
#include "kit/spec/spec.hpp"

namespace warpgauge {

struct RunRequest {
  std::vector<const SuiteSpec*> suites;
  Options options;  ///< Of the one suite, if any.
  Credit credit;
  std::filesystem::path programs;
  std::chrono::seconds stall_limit;
  std::string gpu_absence;  ///< The reason to give for skipping a suite where there is no GPU.
};

/// Runs the suites on one GPU, or without one, showing progress on stderr. The results and the
/// log beside them are written whole after each suite. Returns early if the user interrupts.
void measure(const RunRequest& request, const std::optional<NumberedGpu>& gpu,
             const std::filesystem::path& results_path);

}  // namespace warpgauge
