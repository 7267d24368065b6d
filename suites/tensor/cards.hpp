// Which matrix instructions a GPU is measured with, and what they can reach. `burn` uses this too.
#pragma once

#include <string>

#include "kit/spec/spec.hpp"
#include "suites/tensor/gemm/element.hpp"
#include "suites/tensor/gemm/family.hpp"

namespace warpgauge::tensor_suite {

/// Percent. Under a tensor load, the clocks of healthy cards of one model differ by up to 9%.
inline constexpr double kClockedTolerancePercent = 15;

/// The best family that the GPU runs at full speed. Part of a workload: never change it.
gemm::Family own_family(const Device& device);

/// The family that an option such as `--kernel turing` names, or the GPU's own for any other word.
/// Throws UsageError if the GPU cannot run it.
gemm::Family family_named(const std::string& name, const Device& device);

/// Whether the GPU's best instruction is tcgen05, which warpgauge does not have.
bool has_faster_instruction(const Device& device);

/// The tensor cores' limit for this type, in operations an SM and cycle.
Bound per_clock_bound(gemm::Element element);

/// Their limit in TFLOP/s or TOP/s. For FP64 and FP32 it covers the plain units too.
Bound rate_bound(gemm::Element element);

/// The bound for a figure of our own kernels. It gives no percent of peak on a GPU whose peak they
/// cannot reach.
Bound for_our_kernels(Bound bound);

}  // namespace warpgauge::tensor_suite
