#include <cub/device/device_histogram.cuh>

#include "suites/histogram/variants.cuh"

namespace warpgauge::histogram_suite {

Samples time_cub(const Job& job) {
  std::size_t scratch_bytes = 0;
  const auto count = [&](void* scratch) {
    require_success(cub::DeviceHistogram::HistogramEven(
                        scratch, scratch_bytes, job.pixels.data, job.bins, kBins + 1, 0, kBins,
                        static_cast<std::int64_t>(job.pixels.count), job.stream),
                    "cub::DeviceHistogram::HistogramEven");
  };
  count(nullptr);
  const DeviceBuffer<std::byte> scratch{scratch_bytes};
  return job.time([&] { count(scratch.get()); });
}

}  // namespace warpgauge::histogram_suite
