#include "kit/gemm/hopper.cuh"

#include "kit/gemm/hopper_fp8.cuh"
#include "suites/burn/checked_output.cuh"
#include "suites/burn/kernels.hpp"

namespace warpgauge::burn_suite {

gemm::Kernel hopper_product(gemm::Element element) {
  using enum gemm::Element;
  using gemm::hopper::kernel;
  if (element == fp16) return kernel<fp16, CheckedOutput>();
  if (element == tf32) return kernel<tf32, CheckedOutput>();
  if (element == fp8) return gemm::hopper::fp8_kernel<CheckedOutput>();
  if (element == int8) return kernel<int8, CheckedOutput>();
  return kernel<bf16, CheckedOutput>();
}

}  // namespace warpgauge::burn_suite
