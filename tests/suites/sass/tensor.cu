// Architectures: sm_61 sm_70 sm_75 sm_80 sm_86 sm_89 sm_90a sm_100 sm_120
// The loops and products of tensor and burn that each architecture runs, and no others.
#include "kit/gemm/portable.cuh"
#include "suites/burn/checked_output.cuh"
#include "suites/tensor/loops.cuh"
#if __CUDA_ARCH__ == 900
#include "kit/gemm/hopper.cuh"
#include "kit/gemm/hopper_fp8.cuh"
#endif

namespace warpgauge::tensor_suite {

using burn_suite::CheckedOutput;
using gemm::RoundedOutput;

#define LOOP(family, element) loop_kernel<Family::family, Element::element>()
#define PORTABLE(family, element, Output) \
  gemm::portable::kernel<Family::family, Element::element, Output>()
#define HOPPER(element, Output) gemm::hopper::kernel<Element::element, Output>()

const gemm::Kernel kernels[] {
#if __CUDA_ARCH__ < 700
  PORTABLE(fp32, fp32, CheckedOutput),
#elif __CUDA_ARCH__ == 700
  LOOP(volta, fp16), PORTABLE(volta, fp16, RoundedOutput), PORTABLE(volta, fp16, CheckedOutput),
#elif __CUDA_ARCH__ == 750
  LOOP(turing, fp16), LOOP(turing, int8), PORTABLE(turing, fp16, RoundedOutput),
      PORTABLE(turing, fp16, CheckedOutput), PORTABLE(fp32, fp32, CheckedOutput),
#elif __CUDA_ARCH__ == 900
  LOOP(hopper, fp16), LOOP(hopper, bf16), LOOP(hopper, tf32), LOOP(hopper, fp8), LOOP(hopper, int8),
      LOOP(hopper, fp64), HOPPER(fp16, RoundedOutput), HOPPER(bf16, RoundedOutput),
      HOPPER(bf16, CheckedOutput), gemm::hopper::fp8_kernel<RoundedOutput>(),
      gemm::hopper::fp8_kernel<CheckedOutput>(), PORTABLE(ampere, fp16, RoundedOutput),
#else
  LOOP(ampere, fp16), LOOP(ampere, bf16), LOOP(ampere, tf32), LOOP(ampere, int8),
      PORTABLE(ampere, fp16, RoundedOutput), PORTABLE(ampere, bf16, RoundedOutput),
      PORTABLE(ampere, bf16, CheckedOutput),
#endif
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 1000
      LOOP(ampere, fp64),
#elif __CUDA_ARCH__ == 890 || __CUDA_ARCH__ == 1200
      LOOP(ada, fp8),
#endif
};

}  // namespace warpgauge::tensor_suite
