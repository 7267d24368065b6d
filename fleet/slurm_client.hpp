// Slurm, through its own commands. Each function throws Error, with Slurm's words, if one fails.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warpgauge::fleet {

using Names = std::vector<std::string>;

struct SlurmNode {
  Names partitions;  ///< The default one is listed twice: by its name, and as "".
  std::string state;
  std::string reason;  ///< Why it is down or drained.
  std::int64_t gpus = 0;

  [[nodiscard]] bool is_down() const;
  /// False if it is down, drained or silent, so that a job which names it would wait for ever.
  [[nodiscard]] bool takes_jobs() const;
};

using SlurmNodes = std::map<std::string, SlurmNode>;

struct SlurmJob {
  std::string state;        ///< Such as "PENDING". Empty once Slurm has forgotten the job.
  std::string nodes;        ///< As Slurm abbreviates them. Empty until it starts.
  std::string script_node;  ///< The one that runs its script, once it has started.
  std::string reason;       ///< Why it waits, or why it ended.
};

SlurmNodes list_nodes();

/// The names in a list such as "gpu[01-08],big".
Names expand_nodes(const std::string& list);

Names nodes_of_reservation(const std::string& reservation);

/// The GPUs in a list of generic resources, such as "gpu:h100:8(S:0-1),nic:2".
std::int64_t gpus_in_gres(std::string_view gres);

/// Returns the job's id.
std::string submit_job(const Names& sbatch_arguments);

SlurmJob look_up_job(const std::string& id);

void cancel_job(const std::string& id);

}  // namespace warpgauge::fleet
