#include "kit/program/cuda_advice.hpp"
#include "kit/program/cuda_errors.cuh"
#include "kit/program/failures.hpp"

namespace warpgauge {

void require_success(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  CudaSetup setup{.toolkit_version = CUDART_VERSION, .architectures = WARPGAUGE_ARCHITECTURES};
  cudaDriverGetVersion(&setup.driver_version);
  if (const auto advice = setup_advice(status, setup)) throw Unsupported{*advice};
  const std::string reason = std::string{call} + " failed with " + cudaGetErrorName(status) + ": " +
                             cudaGetErrorString(status);
  if (is_hardware_error(status)) throw HardwareError{reason};
  throw Error{reason};
}

void require_pinned(cudaError_t status, std::size_t bytes) {
  if (status != cudaErrorMemoryAllocation) return require_success(status, "pinning host memory");
  cudaGetLastError();  // Clears the error, so that the suite can go on with other variants.
  throw Unsupported{pinned_memory_advice(static_cast<std::int64_t>(bytes), runs_under_wsl())};
}

void finish_gpu_work() {
  require_success(cudaGetLastError(), "a kernel launch");
  require_success(cudaDeviceSynchronize(), "work on the GPU");
}

int current_device() {
  int index = 0;
  require_success(cudaGetDevice(&index), "cudaGetDevice");
  return index;
}

int device_attribute(cudaDeviceAttr attribute, int index) {
  int value = 0;
  require_success(cudaDeviceGetAttribute(&value, attribute, index), "cudaDeviceGetAttribute");
  return value;
}

}  // namespace warpgauge
