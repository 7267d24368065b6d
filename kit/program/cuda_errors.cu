#include "kit/program/cuda_errors.cuh"
#include "kit/program/cuda_advice.hpp"
#include "kit/program/session.hpp"

namespace warpgauge {

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  CudaSetup setup{.toolkit_version = CUDART_VERSION, .architectures = WARPGAUGE_ARCHITECTURES};
  cudaDriverGetVersion(&setup.driver_version);
  if (const auto advice = setup_advice(status, setup)) throw Unsupported{*advice};
  throw Error{std::string{call} + " failed with " + cudaGetErrorName(status) + ": " +
              cudaGetErrorString(status)};
}

void finish_gpu_work() {
  check(cudaGetLastError(), "a kernel launch");
  check(cudaDeviceSynchronize(), "work on the GPU");
}

int current_device() {
  int index = 0;
  check(cudaGetDevice(&index), "cudaGetDevice");
  return index;
}

int device_attribute(cudaDeviceAttr attribute, int index) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, index), "cudaDeviceGetAttribute");
  return value;
}

}  // namespace warpgauge
