// Architectures: sm_80 sm_90 sm_120
// The kernels whose machine code the test beside this file reads, as the suites instantiate them.
#include "suites/constant/kernels.cuh"
#include "suites/global/kernels.cuh"

namespace warpgauge::global_suite {

template <class... Operand>
void* const kernels_of[]{reinterpret_cast<void*>(read_kernel<ReadTiling<Operand>>)...,
                         reinterpret_cast<void*>(write_kernel<WriteTiling<Operand>>)...,
                         reinterpret_cast<void*>(copy_kernel<CopyTiling<Operand>>)...};

const void* kernels = kernels_of<std::uint8_t, std::uint16_t, std::uint32_t, uint2, uint4>;

}  // namespace warpgauge::global_suite

namespace warpgauge::constant_suite {

template __global__ void add_kernel<Operands::no_add>(int, float, float, Report*);
template __global__ void add_kernel<Operands::registers>(int, float, float, Report*);
template __global__ void add_kernel<Operands::one_constant>(int, float, float, Report*);
template __global__ void add_kernel<Operands::two_constants>(int, float, float, Report*);

}  // namespace warpgauge::constant_suite
