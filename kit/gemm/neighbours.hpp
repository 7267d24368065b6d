// Which clusters of a launch are neighbours on the chip. The SMs of one GPC share a path to L2, and
// a product is 1% faster on an H200 if they all ask for the same rows of A. CUDA does not say where
// a block runs, but all blocks of a cluster run in one GPC, and a launch on an idle GPU is placed
// in the same way each time. A wrong guess costs only speed.
#pragma once

#include <cstdint>
#include <vector>

#include "kit/gemm/product.hpp"

namespace warpgauge::gemm {

/// Launches `clusters` of `cluster_blocks` that each take as much of an SM as a block of the kernel
/// `like`. Returns the SM of each block, or nothing if the GPU cannot run such clusters.
std::vector<std::uint32_t> sms_of_launch(const Kernel& like, int cluster_blocks, int clusters);

/// Numbers the clusters of a product so that those of one GPC follow each other. `product` has the
/// SMs of its blocks, and `large` those of a launch with clusters of `large_blocks`.
std::vector<int> number_by_gpc(const std::vector<std::uint32_t>& product,
                               const std::vector<std::uint32_t>& large, int large_blocks);

}  // namespace warpgauge::gemm
