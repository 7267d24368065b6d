#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "schema/node.hpp"

namespace warpgauge {

/// A GPU with the number that CUDA gives it.
struct NumberedGpu {
  int index = 0;
  Gpu gpu;
  CardIdentity identity;
};

struct Inventory {
  std::vector<NumberedGpu> gpus;
  std::string absence;  ///< Why there is none.
};

/// Asks the probe in the folder `programs`.
Inventory probe_gpus(const std::filesystem::path& programs);

/// The GPUs that `--device` names: "all", a comma list of numbers, or by default the first if there is one.
/// Throws UsageError for one that is not there.
std::vector<NumberedGpu> select_gpus(const Inventory& inventory,
                                     const std::optional<std::string>& choice);

}  // namespace warpgauge
