// The names and constants are those of nvml.h, which many toolkits lack.
#include "harness/probe/nvml.hpp"

#include <dlfcn.h>

#include <array>
#include <vector>

#include "hardware/identity.hpp"

namespace warpgauge {
namespace {

constexpr int kSuccess = 0;
constexpr int kFunctionNotFound = 13;
constexpr int kSmClock = 1;
constexpr int kMemoryClock = 2;
constexpr int kDieSensor = 0;
constexpr std::int64_t kIdleReason = 0x1;

using Text = std::array<char, 96>;

struct Reason {
  std::int64_t mask;
  const char* name;
};

constexpr std::array kThrottleReasons{Reason{0x2, "clock_setting"}, Reason{0x4, "power_cap"},
                                      Reason{0x8, "hardware_slowdown"}, Reason{0x60, "thermal"},
                                      Reason{0x80, "power_brake"}};

/// Drivers answer 0 for some things that they do not know.
std::optional<std::int64_t> positive(std::optional<std::int64_t> value, std::int64_t factor = 1) {
  return value > 0 ? std::optional{*value * factor} : std::nullopt;
}

}  // namespace

template <class... Arguments>
int Nvml::call(const char* function, Arguments... arguments) const {
  void* const address = library_ ? ::dlsym(library_.get(), function) : nullptr;
  if (address == nullptr) return kFunctionNotFound;
  return reinterpret_cast<int (*)(Arguments...)>(address)(arguments...);
}

template <class Value, class... Arguments>
std::optional<std::int64_t> Nvml::number(const char* function, Arguments... arguments) const {
  Value value = 0;
  if (card_ == nullptr || call(function, card_, arguments..., &value) != kSuccess)
    return std::nullopt;
  return static_cast<std::int64_t>(value);
}

std::optional<bool> Nvml::mode(const char* function) const {
  unsigned current = 0, pending = 0;
  if (card_ == nullptr || call(function, card_, &current, &pending) != kSuccess)
    return std::nullopt;
  return current != 0;
}

Nvml::Nvml(const std::string& uuid, const char* library) {
  if (void* const loaded = ::dlopen(library, RTLD_NOW | RTLD_NODELETE))
    library_.reset(loaded, ::dlclose);
  if (call("nvmlInit_v2") != kSuccess) return;
  const auto find = [&](const std::string& prefix) {
    Handle handle = nullptr;
    return call("nvmlDeviceGetHandleByUUID", (prefix + uuid).c_str(), &handle) == kSuccess
               ? handle
               : nullptr;
  };
  card_ = find("GPU-");
  if (card_ == nullptr) slice_ = find("MIG-");
  if (slice_ != nullptr) call("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", slice_, &card_);
}

Gpu Nvml::complete(Gpu gpu) const {
  constexpr auto kTextSize = static_cast<unsigned>(Text{}.size());
  if (Text text{}; call("nvmlSystemGetDriverVersion", text.data(), kTextSize) == kSuccess) {
    gpu.driver_version = text.data();
  }
  gpu.max_sm_clock_khz = positive(number("nvmlDeviceGetMaxClockInfo", kSmClock), 1000);
  gpu.max_memory_clock_khz = positive(number("nvmlDeviceGetMaxClockInfo", kMemoryClock), 1000);
  gpu.power_limit_mw = positive(number("nvmlDeviceGetEnforcedPowerLimit"));
  gpu.default_power_limit_mw = positive(number("nvmlDeviceGetPowerManagementDefaultLimit"));
  gpu.pcie_max_generation = positive(number("nvmlDeviceGetGpuMaxPcieLinkGeneration"));
  gpu.pcie_generation = positive(number("nvmlDeviceGetMaxPcieLinkGeneration"));
  gpu.pcie_max_width = positive(number("nvmlDeviceGetMaxPcieLinkWidth"));
  gpu.pcie_width = positive(number("nvmlDeviceGetCurrPcieLinkWidth"));
  gpu.ecc = mode("nvmlDeviceGetEccMode");
  gpu.mig = slice_ != nullptr ? true : mode("nvmlDeviceGetMigMode");
  if (Text name{};
      slice_ != nullptr && call("nvmlDeviceGetName", slice_, name.data(), kTextSize) == kSuccess) {
    gpu.mig_profile = mig_profile_of(Gpu{Device{.name = name.data()}});
  }
  if (const auto virtualization = number("nvmlDeviceGetVirtualizationMode")) {
    constexpr std::array kModes{"none", "passthrough", "vgpu", "host"};
    gpu.virtualization = kModes.at(std::min<std::size_t>(*virtualization, kModes.size() - 1));
  }
  return gpu;
}

std::optional<std::int64_t> Nvml::process_count() const {
  constexpr unsigned kRoom = 1024;
  constexpr std::size_t kWordsPerProcess = 4;  // More than any version of nvmlProcessInfo_t.
  std::vector<std::uint64_t> processes(kRoom * kWordsPerProcess);
  unsigned count = kRoom;
  if (card_ == nullptr ||
      call("nvmlDeviceGetComputeRunningProcesses_v3", slice_ != nullptr ? slice_ : card_, &count,
           processes.data()) != kSuccess) {
    return std::nullopt;
  }
  return count;
}

Conditions Nvml::read_conditions() const {
  Conditions now{.readings = 1,
                 .other_gpu_processes = process_count(),
                 .sm_clock_khz = positive(number("nvmlDeviceGetClockInfo", kSmClock), 1000),
                 .temperature_c = number("nvmlDeviceGetTemperature", kDieSensor),
                 .power_mw = number("nvmlDeviceGetPowerUsage")};
  if (const auto display = number("nvmlDeviceGetDisplayActive")) now.display_active = *display != 0;
  auto reasons = number<unsigned long long>("nvmlDeviceGetCurrentClocksEventReasons");
  if (!reasons) reasons = number<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons");
  if (!reasons) return now;
  for (const auto& [mask, name] : kThrottleReasons) {
    if ((*reasons & mask) != 0 && (*reasons & kIdleReason) == 0)
      now.throttle_reasons.emplace_back(name);
  }
  now.throttled_readings = now.throttle_reasons.empty() ? 0 : 1;
  return now;
}

}  // namespace warpgauge
