#include <algorithm>
#include <map>
#include <utility>

#include "kit/program/memory_room.hpp"
#include "kit/program/session.hpp"
#include "suites/histogram/variants.cuh"

namespace warpgauge {
namespace histogram_suite {
namespace {

constexpr int kFillThreads = 256;

__global__ void fill(std::uint64_t* words, std::uint64_t values) {
  const std::size_t index = std::size_t{blockIdx.x} * kFillThreads + threadIdx.x;
  words[index] = eight_pixels(kSeed, index, values);
}

std::size_t pixels_of(const Planned& planned) {
  return planned.work.at("pixels");
}

/// One input for all variants. Those that count fewer pixels take its start.
class Bench {
 public:
  explicit Bench(std::size_t most_pixels) : words_(most_pixels / 8) {}

  Samples time_and_check(Variant variant, const Planned& planned) {
    const std::size_t pixels = pixels_of(planned), values = planned.at.at("values");
    if (std::exchange(values_, values) != values)
      fill<<<words_.size() / kFillThreads, kFillThreads>>>(words_.get(), values);
    bins_.fill_bytes(0xa5);
    const Pixels input{reinterpret_cast<const std::uint8_t*>(words_.get()), pixels};
    Samples samples = variant({input, bins_.get(), stream_, planned.count});
    const Reference& reference = references_.try_emplace(pixels, kSeed, pixels).first->second;
    reference.require_match(label_of(planned.name, planned.at), values, bins_.download());
    return samples;
  }

 private:
  DeviceBuffer<std::uint64_t> words_;
  std::optional<std::size_t> values_;
  DeviceBuffer<std::uint32_t> bins_{kBins};
  Stream stream_;
  std::map<std::size_t, Reference> references_;  ///< By the number of pixels.
};

}  // namespace
}  // namespace histogram_suite

void measure_gpu(Session& session) {
  using namespace histogram_suite;
  if (kTimeNpp == nullptr) {
    session.skip("npp",
                 "it was built without NPP; install the toolkit's static NPP libraries, or name a "
                 "conda prefix with them in WARPGAUGE_CUDA_EXTRAS, and build again");
  }
  Workload workload = session.workload();
  std::erase_if(workload, [](const Planned& planned) { return planned.timer != Timer::gpu; });
  if (session.is_trial()) {
    for (Planned& planned : workload) planned.work["pixels"] = kMiB;
  }
  const std::size_t most_pixels = pixels_of(std::ranges::max(workload, {}, pixels_of));
  require_room_past_l2(session.device(), most_pixels);
  Bench bench{most_pixels};
  for (const Planned& planned : workload) {
    if (const Variant variant = variant_named(planned.name))
      session.log(planned, bench.time_and_check(variant, planned));
  }
}

}  // namespace warpgauge
