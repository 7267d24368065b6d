// A made-up CUPTI with one launch to report. It refuses subscribers with the error that
// FAKE_CUPTI_ERROR names, if any.
#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>

#include <cstdlib>
#include <cstring>
#include <string>

namespace {

// The newest record that these headers know, as the library of the same toolkit would write it.
#if CUPTI_API_VERSION >= 130200
using Kernel = CUpti_ActivityKernel11;
#elif CUPTI_API_VERSION >= 130000
using Kernel = CUpti_ActivityKernel10;
#else
using Kernel = CUpti_ActivityKernel9;
#endif

CUpti_BuffersCallbackRequestFunc request;
CUpti_BuffersCallbackCompleteFunc complete;
CUpti_TimestampCallbackFunc now;
bool traces_calls, traces_kernels;

}  // namespace

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle*, CUpti_CallbackFunc, void*) {
  const char* const error = std::getenv("FAKE_CUPTI_ERROR");
  return error == nullptr ? CUPTI_SUCCESS : static_cast<CUptiResult>(std::stoi(error));
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc clock) {
  now = clock;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request,
                                           CUpti_BuffersCallbackCompleteFunc on_complete) {
  request = on_request;
  complete = on_complete;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  traces_calls |= kind == CUPTI_ACTIVITY_KIND_DRIVER;
  traces_kernels |= kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
  if (!traces_calls || !traces_kernels || flag != CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) {
    return CUPTI_SUCCESS;
  }
  traces_calls = traces_kernels = false;
  const uint64_t entry = now();
  const CUpti_ActivityAPI call{
      .kind = CUPTI_ACTIVITY_KIND_DRIVER, .start = entry, .end = entry + 9000, .correlationId = 7};
  const Kernel kernel{.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                      .start = entry + 8000,
                      .end = entry + 9500,
                      .correlationId = 7,
                      .name = "_Z12small_kernel3Job"};
  uint8_t* buffer = nullptr;
  size_t bytes = 0, most_records = 0;
  request(&buffer, &bytes, &most_records);
  std::memcpy(buffer, &call, sizeof call);
  std::memcpy(buffer + sizeof call, &kernel, sizeof kernel);
  complete(nullptr, 0, buffer, bytes, sizeof call + sizeof kernel);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t* buffer, size_t, CUpti_Activity** record) {
  auto* const first = reinterpret_cast<CUpti_Activity*>(buffer);
  if (*record != nullptr && *record != first) return CUPTI_ERROR_MAX_LIMIT_REACHED;
  *record = *record == nullptr
                ? first
                : reinterpret_cast<CUpti_Activity*>(buffer + sizeof(CUpti_ActivityAPI));
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t* dropped) {
  *dropped = 3;
  return CUPTI_SUCCESS;
}
