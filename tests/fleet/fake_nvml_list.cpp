// A made-up NVML that counts five GPUs, of which only the first works.
#include <nvml.h>

#include <array>
#include <cstdio>

struct nvmlDevice_st {
  nvmlReturn_t for_handle = NVML_SUCCESS;
  nvmlReturn_t for_temperature = NVML_SUCCESS;
};

namespace {

std::array<nvmlDevice_st, 5> cards{{{NVML_SUCCESS, NVML_ERROR_NOT_SUPPORTED},
                                    {NVML_ERROR_NO_PERMISSION},
                                    {NVML_ERROR_GPU_IS_LOST},
                                    {NVML_ERROR_UNKNOWN},
                                    {NVML_SUCCESS, NVML_ERROR_GPU_IS_LOST}}};

}  // namespace

nvmlReturn_t nvmlInit_v2() {
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned* deviceCount) {
  *deviceCount = cards.size();
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t* device) {
  *device = &cards.at(index);
  return cards.at(index).for_handle;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char* uuid, unsigned length) {
  std::snprintf(uuid, length, "GPU-%td", device - cards.data());
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t, unsigned*) {
  return device->for_temperature;
}
