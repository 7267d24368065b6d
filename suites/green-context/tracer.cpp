#include "suites/green-context/tracer.hpp"

#include <dlfcn.h>

#include <chrono>
#include <cstring>
#include <memory>
#include <mutex>
#include <utility>

#include "kit/program/session.hpp"
#include "suites/green-context/cupti_abi.hpp"

namespace warpgauge::green_context_suite {
namespace {

using cupti::Kind;
using cupti::Result;

/// Holds a whole turn, so that no buffer is handed over while samples are taken.
constexpr std::size_t kBufferBytes = 1 << 20;

/// CUPTI's callbacks take no argument of ours, and may come from a thread of its own.
struct Shared {
  /// Never unloaded: the driver keeps hooks into it.
  void* library = nullptr;
  std::mutex mutex;
  Activity activity;
} shared;

template <class... Arguments>
Result call(const char* function, Arguments... arguments) noexcept {
  void* const address = dlsym(shared.library, function);
  if (address == nullptr) return Result::not_initialized;
  return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
}

const char* advice_on(Result result) {
  switch (result) {
    case Result::insufficient_privileges:
      return "this user may not profile; run as root, or load the nvidia module with "
             "NVreg_RestrictProfilingToAdminUsers=0";
    case Result::hardware_busy:
    case Result::multiple_subscribers:
      return "another profiler is using it; stop Nsight, DCGM's profiling or the like and run "
             "again";
    case Result::virtualized_device:
    case Result::virtualized_device_privileges:
      return "this virtual GPU does not allow profiling; ask its administrator to enable it";
    case Result::confidential_computing:
    case Result::mining_device:
    case Result::mig_device:
    case Result::sli_device:
    case Result::wsl_device:
      return "it cannot trace under confidential computing, WSL, MIG or SLI here, or on a mining "
             "card; use a whole GPU under plain Linux";
    default:
      return "it may not match the driver; update the driver, or run scripts/run with a toolkit "
             "no newer than it";
  }
}

template <class... Arguments>
void require(const char* function, Arguments... arguments) {
  const Result result = call(function, arguments...);
  if (result == Result::success) return;
  throw Unsupported{"CUPTI refused " + std::string{function} + " with error " +
                    std::to_string(static_cast<unsigned>(result)) + ": " + advice_on(result)};
}

template <class Record>
Record read(const void* bytes) {
  Record record;
  std::memcpy(&record, bytes, sizeof record);
  return record;
}

void keep(const void* record, Activity& activity) {
  if (read<Kind>(record) == Kind::driver_call) {
    const auto entry = read<cupti::CallRecord>(record);
    activity.entered_ns[entry.correlation] = static_cast<std::int64_t>(entry.start);
  } else if (read<Kind>(record) == Kind::concurrent_kernel) {
    const auto kernel = read<cupti::KernelRecord>(record);
    activity.kernels.push_back({kernel.name == nullptr ? "" : kernel.name, kernel.correlation,
                                static_cast<std::int64_t>(kernel.start),
                                static_cast<std::int64_t>(kernel.end)});
  }
}

void lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  // Zeroed now, so that its page faults do not land in timed calls.
  *buffer = std::make_unique<std::uint8_t[]>(kBufferBytes).release();
  *bytes = kBufferBytes;
  *most_records = 0;
}

void take_buffer(void*, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t valid_bytes) {
  const std::unique_ptr<std::uint8_t[]> owner{buffer};
  const std::lock_guard lock{shared.mutex};
  void* record = nullptr;
  while (call("cuptiActivityGetNextRecord", buffer, valid_bytes, &record) == Result::success) {
    keep(record, shared.activity);
  }
}

void* load_first(const std::vector<std::string>& libraries) {
  for (const std::string& library : libraries) {
    if (void* const handle = dlopen(library.c_str(), RTLD_NOW)) return handle;
  }
  throw Unsupported{
      "the CUPTI library was not found; install the CUDA toolkit's CUPTI package, or add the "
      "folder of libcupti to LD_LIBRARY_PATH"};
}

}  // namespace

std::int64_t trace_clock_ns() {
  return std::chrono::nanoseconds{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

Timings timings_of(const Activity& activity, std::string_view name, std::int64_t since_ns) {
  Timings timings;
  for (const KernelRun& kernel : activity.kernels) {
    const auto entry = activity.entered_ns.find(kernel.correlation);
    if (kernel.name.find(name) == std::string::npos || entry == activity.entered_ns.end()) continue;
    const std::int64_t entered_ns = entry->second;
    if (since_ns <= entered_ns && entered_ns < kernel.start_ns && kernel.start_ns < kernel.end_ns) {
      timings.start_ns.push_back(kernel.start_ns - entered_ns);
      timings.exec_ns.push_back(kernel.end_ns - kernel.start_ns);
    }
  }
  return timings;
}

Tracer::Tracer(const std::vector<std::string>& libraries) {
  shared.library = load_first(libraries);
  // Subscribing is the only way to learn that another tool holds CUPTI.
  require("cuptiSubscribe", &subscriber_, static_cast<void*>(nullptr), static_cast<void*>(nullptr));
  const cupti::Clock clock = [] { return static_cast<std::uint64_t>(trace_clock_ns()); };
  require("cuptiActivityRegisterTimestampCallback", clock);
  require("cuptiActivityRegisterCallbacks", cupti::BufferRequested{lend_buffer},
          cupti::BufferCompleted{take_buffer});
  require("cuptiActivityEnable", Kind::driver_call);
  require("cuptiActivityEnable", Kind::concurrent_kernel);
}

Tracer::~Tracer() {
  call("cuptiActivityDisable", Kind::concurrent_kernel);
  call("cuptiActivityDisable", Kind::driver_call);
  call("cuptiActivityFlushAll", cupti::kFlushForced);
  call("cuptiUnsubscribe", subscriber_);
}

Activity Tracer::take() const {
  require("cuptiActivityFlushAll", cupti::kFlushForced);
  std::size_t dropped = 0;
  require("cuptiActivityGetNumDroppedRecords", static_cast<void*>(nullptr), 0U, &dropped);
  const std::lock_guard lock{shared.mutex};
  shared.activity.dropped_records = static_cast<std::int64_t>(dropped);
  return std::exchange(shared.activity, {});
}

}  // namespace warpgauge::green_context_suite
