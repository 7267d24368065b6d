// Architectures: sm_61 sm_70 sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_120
#include "suites/memtest/kernels.cuh"

namespace warpgauge::memtest_suite {

template <Content... kContent>
void* const kernels_of[]{reinterpret_cast<void*>(write_kernel<kContent>)...,
                         reinterpret_cast<void*>(check_kernel<kContent>)...};

const void* kernels = kernels_of<Content::address, Content::random, Content::walking_bit>;

}  // namespace warpgauge::memtest_suite
