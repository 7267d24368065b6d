// Architectures: sm_61 sm_70 sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_120
#include "suites/arithmetic/kernels.cuh"

namespace warpgauge::arithmetic_suite {

const void* kernels[]{reinterpret_cast<void*>(multiply_add_kernel<float>),
                      reinterpret_cast<void*>(multiply_add_kernel<double>),
                      reinterpret_cast<void*>(multiply_add_kernel<HalfPair>)};

}  // namespace warpgauge::arithmetic_suite
