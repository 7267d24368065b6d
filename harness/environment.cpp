#include "harness/environment.hpp"

#include <array>
#include <cstdlib>

namespace warpgauge {

// Variables that choose or limit the GPU, such as CUDA_VISIBLE_DEVICES and those of MPS, stay.
std::vector<std::string> set_aside_cuda_variables() {
  constexpr std::array kVariables{"CUDA_LAUNCH_BLOCKING",
                                  "CUDA_DEVICE_MAX_CONNECTIONS",
                                  "CUDA_DEVICE_MAX_COPY_CONNECTIONS",
                                  "CUDA_SCALE_LAUNCH_QUEUES",
                                  "CUDA_MANAGED_FORCE_DEVICE_ALLOC",
                                  "CUDA_DEVICE_WAITS_ON_EXCEPTION",
                                  "CUDA_DISABLE_PERF_BOOST",
                                  "CUDA_AUTO_BOOST",
                                  "NVIDIA_TF32_OVERRIDE",
                                  "CUBLASLT_LOG_LEVEL",
                                  "CUBLASLT_LOG_MASK"};
  std::vector<std::string> names;
  for (const char* name : kVariables) {
    if (std::getenv(name) != nullptr) names.emplace_back(name);
    ::unsetenv(name);
  }
  return names;
}

}  // namespace warpgauge
