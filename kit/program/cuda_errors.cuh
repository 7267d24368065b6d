#pragma once

#include <cuda_runtime.h>

#include <cstddef>

namespace warpgauge {

/// Throws for a failed call: Unsupported, with the remedy, if the machine's set-up is the cause,
/// HardwareError if the GPU is, and Error otherwise.
void require_success(cudaError_t status, const char* call);

/// Likewise for a call that pins host memory, where "out of memory" is no matter of the GPU.
void require_pinned(cudaError_t status, std::size_t bytes);

/// Waits for the GPU, and throws if any launch or copy so far has failed.
void finish_gpu_work();

int current_device();
int device_attribute(cudaDeviceAttr attribute, int index = current_device());

}  // namespace warpgauge
