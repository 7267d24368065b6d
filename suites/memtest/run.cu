#include <algorithm>
#include <cmath>

#include "kit/program/handles.cuh"
#include "kit/program/session.hpp"
#include "suites/memtest/faults.hpp"
#include "suites/memtest/kernels.cuh"
#include "suites/memtest/room.hpp"
#include "support/statistics.hpp"

namespace warpgauge {
namespace memtest_suite {
namespace {

static_assert(kPageBytes % kTileBytes == 0);

/// One allocation. Offsets count through the regions in order, as if they were one buffer.
struct Region {
  Owner<ulonglong2*, cudaFree> allocation;
  ulonglong2* words;  ///< The allocation, unless `--inject` points it elsewhere.
  std::int64_t offset_bytes;
  std::int64_t bytes;
};

std::int64_t free_bytes() {
  std::size_t free = 0, total = 0;
  require_success(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  return static_cast<std::int64_t>(free);
}

/// As much of `wanted_bytes` as can be had. A quota or a fragmented heap may refuse a whole region
/// and still give smaller ones.
std::vector<Region> allocate(std::int64_t wanted_bytes, std::int64_t region_bytes) {
  std::vector<Region> regions;
  std::int64_t taken_bytes = 0;
  while (taken_bytes < wanted_bytes && region_bytes >= kPageBytes &&
         regions.size() < kMostSamples) {
    const std::int64_t bytes = std::min(region_bytes, wanted_bytes - taken_bytes);
    ulonglong2* words = nullptr;
    const cudaError_t status = cudaMalloc(&words, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      region_bytes /= 2;
      continue;
    }
    require_success(status, "cudaMalloc");
    regions.push_back({Owner<ulonglong2*, cudaFree>{words}, words, taken_bytes, bytes});
    taken_bytes += bytes;
  }
  if (regions.empty())
    throw Unsupported{"none of the GPU's memory is free; stop the programs that hold it"};
  return regions;
}

struct Kernels {
  decltype(&write_kernel<Content::address>) write;
  decltype(&check_kernel<Content::address>) check;
};

/// In the order of `Content`.
const Kernels kKernels[]{{write_kernel<Content::address>, check_kernel<Content::address>},
                         {write_kernel<Content::random>, check_kernel<Content::random>},
                         {write_kernel<Content::walking_bit>, check_kernel<Content::walking_bit>}};

__global__ void set_bit(std::uint32_t* word, std::uint32_t bit) {
  *word |= bit;
}

/// CUDA loads a kernel at its first use, which takes time and memory.
void load_kernels() {
  cudaFuncAttributes attributes{};
  for (const Kernels& kernels : kKernels) {
    require_success(cudaFuncGetAttributes(&attributes, kernels.write), "loading a kernel");
    require_success(cudaFuncGetAttributes(&attributes, kernels.check), "loading a kernel");
  }
}

std::int64_t ns_between(const Event& start, const Event& stop) {
  float elapsed_ms = 0;
  require_success(cudaEventElapsedTime(&elapsed_ms, start, stop), "cudaEventElapsedTime");
  return std::llround(elapsed_ms * 1e6);
}

class Test {
 public:
  explicit Test(const Session& session)
      : region_bytes_(session.is_trial() ? kPageBytes
                                         : session.workload().front().work.at("region_bytes")) {
    load_kernels();
    const bool has_watchdog = device_attribute(cudaDevAttrKernelExecTimeout) != 0;
    regions_ =
        allocate(session.is_trial() ? 4 * kPageBytes
                                    : bytes_to_test(session.device(), free_bytes(), has_watchdog),
                 region_bytes_);
    read_ns_.resize(regions_.size());
    marks_.resize(regions_.size() + 1);
    const auto option = session.options().find("inject");
    if (option != session.options().end()) inject(option->second);
  }

  /// Writes all regions, and only then reads them: memory that is not really there, or is there
  /// twice, has by then been overwritten.
  void run_pattern(std::size_t number) {
    const Pattern& pattern = kPatterns[number];
    const Kernels& kernels = kKernels[static_cast<int>(pattern.content)];
    // The region read first also waits for L2 to be written back, so the regions take turns at it.
    const auto index_at = [&](std::size_t turn) { return (number + turn) % regions_.size(); };
    tallies_on_gpu_.upload(std::vector<Tally>(regions_.size()));

    start_.record(stream_);
    for (std::size_t turn = 0; turn < regions_.size(); ++turn) {
      const Region& region = regions_[index_at(turn)];
      kernels.write<<<region.bytes / kTileBytes, kThreads, 0, stream_>>>(
          region.words, region.offset_bytes, pattern);
    }
    if (stuck_word_ != nullptr) set_bit<<<1, 1, 0, stream_>>>(stuck_word_, kStuckBit);
    marks_.front().record(stream_);
    for (std::size_t turn = 0; turn < regions_.size(); ++turn) {
      const Region& region = regions_[index_at(turn)];
      kernels.check<<<region.bytes / kTileBytes, kThreads, 0, stream_>>>(
          region.words, region.offset_bytes, pattern, tallies_on_gpu_.get() + index_at(turn));
      marks_[turn + 1].record(stream_);
    }

    tallies_.push_back(tallies_on_gpu_.download());
    tallies_.back().resize(regions_.size());
    pattern_ns_.push_back(ns_between(start_, marks_.back()));
    for (std::size_t turn = 0; turn < regions_.size(); ++turn)
      read_ns_[index_at(turn)].push_back(ns_between(marks_[turn], marks_[turn + 1]));
  }

  void log_faults(Session& session) const {
    if (tallies_.empty()) return;
    for (const Fault& fault : faults_of(tallies_, tested_bytes())) session.fault(fault);
  }

  void log_series(Session& session) const {
    session.log(session.planned("write_and_read").front(), pattern_ns_,
                {{"tested_bytes", tested_bytes()}});
    session.log(session.planned("wrong_words").front(), wrong_words_of(tallies_));
    // The lower quartile: a region counts as slow only if it was in three of four patterns.
    Samples region_ns;
    for (std::size_t index = 0; index < regions_.size(); ++index) {
      if (regions_[index].bytes == region_bytes_)
        region_ns.push_back(std::llround(Statistics{read_ns_[index]}.percentile(25)));
    }
    if (region_ns.size() >= 3) {
      session.log(session.planned("region_read_ns").front(), std::move(region_ns));
    } else {
      session.skip("region_read_ns", "too little memory was free to compare three regions");
    }
  }

 private:
  static constexpr std::size_t kStuckWord = 2001;
  static constexpr std::uint32_t kStuckBit = 1U << 19U;

  [[nodiscard]] std::int64_t tested_bytes() const {
    return regions_.back().offset_bytes + regions_.back().bytes;
  }

  void inject(const std::string& fault) {
    Region& middle = regions_[regions_.size() / 2];
    if (fault == "stuck-bit")
      stuck_word_ = reinterpret_cast<std::uint32_t*>(middle.words) + kStuckWord;
    if (fault != "same-memory") return;
    if (regions_.size() < 2) throw Unsupported{"too little memory is free for two regions"};
    middle.words = regions_.front().words;
  }

  // All else that needs memory on the GPU comes before the regions, which take the rest.
  std::int64_t region_bytes_;
  Stream stream_;
  Event start_;
  DeviceBuffer<Tally> tallies_on_gpu_{kMostSamples};
  std::vector<Region> regions_;
  std::vector<Event> marks_;
  std::uint32_t* stuck_word_ = nullptr;
  Tallies tallies_;
  Samples pattern_ns_;
  std::vector<Samples> read_ns_;  ///< For each region, a time for each pattern.
};

}  // namespace
}  // namespace memtest_suite

void measure_gpu(Session& session) {
  memtest_suite::Test test{session};
  try {
    for (std::size_t pattern = 0; pattern < memtest_suite::kPatternCount; ++pattern)
      test.run_pattern(pattern);
  } catch (const Error&) {
    // Bad memory may go on to crash the GPU. The words found until then are the evidence.
    test.log_faults(session);
    throw;
  }
  test.log_faults(session);
  test.log_series(session);
}

}  // namespace warpgauge
