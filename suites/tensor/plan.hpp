// The series of the suite, as its spec and its program both need them.
#pragma once

#include <array>

#include "kit/gemm/cards.hpp"

namespace warpgauge::tensor_suite {

struct Type {
  gemm::Element element;
  const char* key;
  const char* label;
  bool has_loop;
};

/// A type's loop is the series KEY, and its products are gemm_KEY and vendor_KEY.
inline constexpr std::array<Type, 7> kTypes{{{gemm::Element::fp16, "fp16", "FP16", true},
                                             {gemm::Element::bf16, "bf16", "BF16", true},
                                             {gemm::Element::tf32, "tf32", "TF32", true},
                                             {gemm::Element::fp8, "fp8", "FP8", true},
                                             {gemm::Element::int8, "int8", "INT8", true},
                                             {gemm::Element::fp64, "fp64", "FP64", true},
                                             {gemm::Element::fp4, "fp4", "FP4", false}}};
inline constexpr const char* kPortable = "gemm_portable";
inline constexpr const char* kOurFp8 = "gemm_fp8";

inline const OptionSpec kKernelOption{
    .name = "kernel",
    .help = "Run the kernels of another generation of GPUs, without cuBLASLt",
    .fallback = "auto",
    .choices = {"auto", "volta", "turing", "ampere", "ada", "hopper"}};
inline const OptionSpec kInjectOption{
    .name = "inject",
    .help = "Spoil an operand of a loop or a result of a product, to show that the check finds it",
    .fallback = "none",
    .choices = {"none", "loop", "product"}};

gemm::Family family_for(const Device& device, const Options& options);

/// It leaves out what the GPU has no units for.
Workload workload(const std::optional<Device>& device, const Options& options);

}  // namespace warpgauge::tensor_suite
