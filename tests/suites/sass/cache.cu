// Architectures: sm_61 sm_70 sm_75 sm_80 sm_89 sm_90 sm_100 sm_120
// The kernels whose machine code the test beside this file reads, as the suite instantiates them.
#include "suites/cache/bandwidth_kernels.cuh"
#include "suites/cache/latency_kernels.cuh"

namespace warpgauge::cache_suite {

template __global__ void read_in_sm<Level::shared>(const uint4*, int, int, std::uint32_t*, Lap*);
template __global__ void read_in_sm<Level::l1>(const uint4*, int, int, std::uint32_t*, Lap*);

}  // namespace warpgauge::cache_suite
