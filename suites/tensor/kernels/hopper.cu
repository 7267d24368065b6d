#include "kit/gemm/hopper.cuh"
#include "kit/gemm/hopper_fp8.cuh"
#include "suites/tensor/kernels.hpp"
#include "suites/tensor/loops.cuh"

namespace warpgauge::tensor_suite {

gemm::Kernel hopper_loop(Element element) {
  if (element == Element::fp16) return loop_kernel<Family::hopper, Element::fp16>();
  if (element == Element::bf16) return loop_kernel<Family::hopper, Element::bf16>();
  if (element == Element::tf32) return loop_kernel<Family::hopper, Element::tf32>();
  if (element == Element::fp8) return loop_kernel<Family::hopper, Element::fp8>();
  if (element == Element::int8) return loop_kernel<Family::hopper, Element::int8>();
  return element == Element::fp64 ? loop_kernel<Family::hopper, Element::fp64>() : gemm::Kernel{};
}

gemm::Kernel hopper_product(Element element) {
  if (element == Element::fp8) return gemm::hopper::fp8_kernel<gemm::RoundedOutput>();
  return element == Element::bf16 ? gemm::hopper::kernel<Element::bf16, gemm::RoundedOutput>()
                                  : gemm::hopper::kernel<Element::fp16, gemm::RoundedOutput>();
}

}  // namespace warpgauge::tensor_suite
