#include "suites/histogram/variants.cuh"

#ifdef WARPGAUGE_NPP
#include <nppi_statistics_functions.h>

#include "kit/program/retries.hpp"
#include "support/error.hpp"

namespace warpgauge::histogram_suite {
namespace {

/// NPP counts images, so the pixels are handed over as rows of this length.
constexpr int kRowPixels = 16384;

void require_npp_success(NppStatus status, const std::string& call) {
  if (status != NPP_SUCCESS) throw Error{call + " failed with status " + std::to_string(status)};
}

NppStreamContext context_of(cudaStream_t stream) {
  return {.hStream = stream,
          .nCudaDeviceId = current_device(),
          .nMultiProcessorCount = device_attribute(cudaDevAttrMultiProcessorCount),
          .nMaxThreadsPerMultiProcessor = device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor),
          .nMaxThreadsPerBlock = device_attribute(cudaDevAttrMaxThreadsPerBlock),
          .nSharedMemPerBlock = std::size_t(device_attribute(cudaDevAttrMaxSharedMemoryPerBlock)),
          .nCudaDevAttrComputeCapabilityMajor = device_attribute(cudaDevAttrComputeCapabilityMajor),
          .nCudaDevAttrComputeCapabilityMinor = device_attribute(cudaDevAttrComputeCapabilityMinor),
          .nStreamFlags = cudaStreamNonBlocking};
}

Samples time_npp(const Job& job) {
  const NppStreamContext context = context_of(job.stream);
  const NppiSize image{kRowPixels, static_cast<int>(job.pixels.count / kRowPixels)};
  std::size_t scratch_bytes = 0;
  require_npp_success(
      nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(image, kBins + 1, &scratch_bytes, context),
      "nppiHistogramEvenGetBufferSize");
  const DeviceBuffer<Npp8u> scratch{scratch_bytes};
  // NPP may wait for the stream inside the call, which is then part of what it costs.
  const LateQueueingAllowed late_queueing;
  return job.time([&] {
    require_npp_success(nppiHistogramEven_8u_C1R_Ctx(job.pixels.data, kRowPixels, image,
                                                     reinterpret_cast<Npp32s*>(job.bins), kBins + 1,
                                                     0, kBins, scratch.get(), context),
                        "nppiHistogramEven");
  });
}

}  // namespace

const Variant kTimeNpp = time_npp;

}  // namespace warpgauge::histogram_suite
#else
const warpgauge::histogram_suite::Variant warpgauge::histogram_suite::kTimeNpp = nullptr;
#endif
