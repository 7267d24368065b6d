#include "kit/gemm/launcher.hpp"
#include "kit/gemm/neighbours.hpp"
#include "kit/program/gpu_clocks.cuh"

namespace warpgauge::gemm {
namespace {

/// Blocks stay for unequal times, so that later clusters get new mixes of SMs.
__global__ void note_sm(std::uint32_t* sms) {
  if (threadIdx.x != 0) return;
  sms[blockIdx.x] = sm_id();
  spin_for(8'000 + blockIdx.x * 7919 % 8'000);
}

}  // namespace

std::vector<std::uint32_t> sms_of_launch(const Kernel& like, int cluster_blocks, int clusters) {
  Kernel probe = like;
  probe.entry = reinterpret_cast<const void*>(note_sm);
  allow_shared_memory(probe);
  if (clusters_at_once(probe, cluster_blocks) == 0) return {};
  const DeviceBuffer<std::uint32_t> sms{static_cast<std::size_t>(clusters) * cluster_blocks};
  cudaLaunchAttribute cluster{};
  const cudaLaunchConfig_t config = cluster_launch(probe, cluster_blocks, clusters, cluster);
  require_success(cudaLaunchKernelEx(&config, note_sm, sms.get()), "a kernel launch");
  return sms.download();
}

}  // namespace warpgauge::gemm
