// A made-up NVML of an old driver: three cards and a MIG slice, and many functions missing.
#include <array>
#include <cstdio>
#include <string_view>

namespace {

constexpr int kNotSupported = 3;
constexpr int kNotFound = 6;

struct Card {
  std::string_view uuid;
  unsigned power_limit_mw;  // 0: not supported.
  unsigned long long reasons;
  unsigned processes;
};

constexpr std::array kCards{Card{"GPU-stock", 700'000, 0x1 | 0x4, 0},
                            Card{"GPU-capped", 350'000, 0x4 | 0x20, 2},
                            Card{"GPU-reticent", 0, 0, 0}, Card{"MIG-slice", 0, 0, 1}};

}  // namespace

extern "C" {

int nvmlInit_v2() {
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, const Card** handle) {
  for (const Card& card : kCards) {
    *handle = &card;
    if (card.uuid == uuid) return 0;
  }
  return kNotFound;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(const Card*, const Card** parent) {
  *parent = &kCards.front();
  return 0;
}

int nvmlDeviceGetName(const Card*, char* name, unsigned size) {
  return std::snprintf(name, size, "Test GPU MIG 1g.10gb") > 0 ? 0 : kNotSupported;
}

int nvmlDeviceGetEnforcedPowerLimit(const Card* card, unsigned* limit) {
  *limit = card->power_limit_mw;
  return *limit != 0 ? 0 : kNotSupported;
}

int nvmlDeviceGetCurrentClocksThrottleReasons(const Card* card, unsigned long long* reasons) {
  *reasons = card->reasons;
  return 0;
}

int nvmlDeviceGetComputeRunningProcesses_v3(const Card* card, unsigned* count, void*) {
  *count = card->processes;
  return 0;
}
}
