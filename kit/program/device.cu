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

__global__ void time_spin(std::int64_t duration_ns, Spin* spin) {
  const std::int64_t first_cycle = clock64();
  const std::int64_t ns = spin_for(duration_ns);
  *spin = {clock64() - first_cycle, ns};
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
  time_spin<<<1, 1>>>(kWakeUpNs, spin.get());
  time_spin<<<1, 1>>>(kSpinNs, spin.get());
  const Spin measured = spin.download().front();
  // Code that was compiled ahead of time came from PTX of its own architecture.
  return {query_device(index), kernel.binaryVersion != kernel.ptxVersion, measured.cycles,
          measured.ns};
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
