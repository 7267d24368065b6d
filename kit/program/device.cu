#include <sched.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "kit/program/device.hpp"
#include "kit/program/gpu_clocks.cuh"
#include "kit/program/handles.cuh"
#include "kit/program/retries.hpp"
#include "support/text.hpp"

namespace warpgauge {
namespace {

constexpr std::int64_t kWakeUpNs = 50'000'000;

/// Spins, and adds up the gaps in which it did not run. Only other work on the GPU causes those.
__global__ void time_spin(std::int64_t duration_ns, Spin* spin) {
  constexpr std::int64_t kShortestGapNs = 100'000;  // Far above the coarsest tick of the clock.
  std::int64_t spun_ns = 0, lost_ns = 0;
  const Stopwatch stopwatch;
  for (std::int64_t last_ns = gpu_now_ns(); spun_ns < duration_ns;) {
    const std::int64_t now_ns = gpu_now_ns();
    const std::int64_t step_ns = now_ns - last_ns;
    last_ns = now_ns;
    if (step_ns < 0) break;
    spun_ns += step_ns;
    if (step_ns >= kShortestGapNs) lost_ns += step_ns;
  }
  const Lap lap = stopwatch.lap();
  *spin = {lap.cycles, lap.ns, lost_ns, lap.moved};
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
  const DeviceBuffer<Spin> result{1};
  const auto spin = [&](std::int64_t duration_ns) {
    time_spin<<<1, 1>>>(duration_ns, result.get());
    return result.download().front();
  };
  // The first spin brings the clock up, and shows whether other work shares the GPU.
  const Spin watched = spin(kWakeUpNs);
  const Spin measured = undisturbed_spin(spin);
  // Code that was compiled ahead of time came from PTX of its own architecture.
  return {query_device(index),
          kernel.binaryVersion != kernel.ptxVersion,
          measured.cycles,
          measured.ns,
          {{"watched_ns", std::max(watched.ns, watched.lost_ns)}, {"lost_ns", watched.lost_ns}}};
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
