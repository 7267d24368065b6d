#pragma once

#include <filesystem>

#include "fleet/slurm_client.hpp"

namespace warpgauge::fleet {

struct SlurmPass {
  std::filesystem::path out;  ///< Absolute, and the same folder on every node.
  Names check_command;        ///< What each node runs, without `--out`.
  std::int64_t burn_s = 0;
  Names sbatch_options;
};

/// Checks the nodes and waits for them, showing progress on stderr. Each node's runs go into a
/// folder of its own, and a file of notes says which nodes were asked and what became of them.
/// False if the user interrupted it, which cancels the job. Throws Error.
bool run_slurm_pass(const SlurmPass& pass);

}  // namespace warpgauge::fleet
