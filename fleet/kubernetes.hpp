// The manifests of a pass over a Kubernetes cluster. Neither needs a shell in the image.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace warpgauge::fleet {

struct KubernetesPass {
  std::string name;  ///< Of the job, and of its folder on the volume.
  std::string image;
  std::string claim;
  std::int64_t nodes = 0;
  std::int64_t gpus = 0;  ///< Of each node.
  std::int64_t burn_s = 0;
  std::vector<std::string> selectors;  ///< `LABEL=VALUE`: what a node must have.
};

// Each throws UsageError for a value that Kubernetes would refuse.

/// A job that runs `warpgauge check` once on each node, writing to the claim's volume.
std::string check_manifest(const KubernetesPass& pass);

/// A job whose log is the report of that pass.
std::string report_manifest(const KubernetesPass& pass);

}  // namespace warpgauge::fleet
