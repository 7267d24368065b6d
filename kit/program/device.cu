#include <sched.h>

#include <array>
#include <fstream>

#include "kit/program/device.hpp"
#include "kit/program/handles.cuh"
#include "kit/program/timing.cuh"
#include "support/text.hpp"

namespace warpgauge {
namespace {

constexpr std::int64_t kWakeUpNs = 50'000'000;
constexpr std::int64_t kSpinNs = 10'000'000;

struct Spin {
  std::int64_t cycles;
  std::int64_t ns;
};

struct Gaps {
  std::int64_t watched_ns;
  std::int64_t lost_ns;
};

__global__ void time_spin(std::int64_t duration_ns, Spin* spin) {
  const std::int64_t first_cycle = clock64();
  const std::int64_t ns = spin_for(duration_ns);
  *spin = {clock64() - first_cycle, ns};
}

/// Adds up the gaps in which this kernel did not run. Only other work on the GPU causes those.
__global__ void watch_for_gaps(std::int64_t duration_ns, Gaps* gaps) {
  constexpr std::int64_t kShortestGapNs = 100'000;  // Far above the coarsest tick of the clock.
  Gaps seen{};
  for (std::int64_t last_ns = gpu_now_ns(); seen.watched_ns < duration_ns;) {
    const std::int64_t now_ns = gpu_now_ns();
    const std::int64_t step_ns = now_ns - last_ns;
    last_ns = now_ns;
    if (step_ns < 0) break;
    seen.watched_ns += step_ns;
    if (step_ns >= kShortestGapNs) seen.lost_ns += step_ns;
  }
  *gaps = seen;
}

}  // namespace

Device query_device(int index) {
  cudaDeviceProp properties{};
  require_success(cudaGetDeviceProperties(&properties, index), "cudaGetDeviceProperties");
  return {.name = properties.name,
          .compute_capability =
              std::to_string(properties.major) + "." + std::to_string(properties.minor),
          .sm_count = properties.multiProcessorCount,
          .sm_clock_khz = device_attribute(cudaDevAttrClockRate, index),
          .memory_clock_khz = device_attribute(cudaDevAttrMemoryClockRate, index),
          .bus_width_bits = properties.memoryBusWidth,
          .l2_bytes = properties.l2CacheSize,
          .copy_engines = properties.asyncEngineCount,
          .memory_bytes = static_cast<std::int64_t>(properties.totalGlobalMem),
          .integrated = properties.integrated != 0};
}

DeviceView open_device(int index) {
  require_success(cudaSetDevice(index), "cudaSetDevice");
  cudaFuncAttributes kernel{};
  require_success(cudaFuncGetAttributes(&kernel, time_spin), "loading a kernel");
  DeviceBuffer<Spin> spin{1};
  DeviceBuffer<Gaps> gaps{1};
  watch_for_gaps<<<1, 1>>>(kWakeUpNs, gaps.get());
  time_spin<<<1, 1>>>(kSpinNs, spin.get());
  const Spin measured = spin.download().front();
  const Gaps watched = gaps.download().front();
  // Code that was compiled ahead of time came from PTX of its own architecture.
  return {query_device(index),
          kernel.binaryVersion != kernel.ptxVersion,
          measured.cycles,
          measured.ns,
          {{"watched_ns", watched.watched_ns}, {"lost_ns", watched.lost_ns}}};
}

void stay_near_gpu() {
  std::array<char, 32> address{};
  require_success(cudaDeviceGetPCIBusId(address.data(), address.size(), current_device()),
                  "cudaDeviceGetPCIBusId");
  std::string ranges;
  std::ifstream{"/sys/bus/pci/devices/" + lowercase(address.data()) + "/local_cpulist"} >> ranges;
  cpu_set_t allowed, near;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  CPU_ZERO(&near);
  for (const std::string& range : split(ranges, ',')) {
    const std::vector<std::string> ends = split(range, '-');
    const auto first = parse_integer(ends.front()), last = parse_integer(ends.back());
    if (!first || !last) return;
    for (std::int64_t cpu = *first; cpu <= *last; ++cpu) CPU_SET(cpu, &near);
  }
  CPU_AND(&near, &near, &allowed);
  if (CPU_COUNT(&near) > 0) sched_setaffinity(0, sizeof near, &near);
}

}  // namespace warpgauge
