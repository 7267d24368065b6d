#include "kit/program/cuda_advice.hpp"
#include "kit/program/session.hpp"
#include "suites/green-context/driver.cuh"
#include "suites/green-context/partition.hpp"

namespace warpgauge::green_context_suite {
namespace {

/// The first with green contexts. Asking for its functions keeps to drivers that old.
constexpr int kDriverVersion = 12040;

[[noreturn]] void no_green_contexts(const std::string& cause) {
  throw Unsupported{cause + "; `--suite green-context -- --mode baseline` runs without partitions"};
}

void* entry_point(const char* name) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  cudaGetDriverEntryPointByVersion(name, &address, kDriverVersion, cudaEnableDefault);
#else
  static_assert(CUDART_VERSION == kDriverVersion);
  cudaGetDriverEntryPoint(name, &address, cudaEnableDefault);
#endif
  if (address != nullptr) return address;
  throw Unsupported{"the driver lacks " + std::string{name} + "; update it to one for CUDA 12.4"};
}

/// A function of the driver, looked up when it is first called.
#define WARPGAUGE_DRIVER(function)                                                           \
  ([] {                                                                                      \
    static const auto found = reinterpret_cast<decltype(&function)>(entry_point(#function)); \
    return found;                                                                            \
  }())

std::string failure_of(CUresult result, const char* call) {
  const char* name = "an unknown error";
  if (const char* known; WARPGAUGE_DRIVER(cuGetErrorName)(result, &known) == CUDA_SUCCESS)
    name = known;
  return std::string{call} + " failed with " + name;
}

void require_driver_success(CUresult result, const char* call) {
  if (is_hardware_error(result)) throw HardwareError{failure_of(result, call)};
  if (result != CUDA_SUCCESS) throw Error{failure_of(result, call)};
}

void require_green_contexts(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  no_green_contexts("this GPU or driver has no green contexts: " + failure_of(result, call));
}

/// Makes a context current for as long as it lives.
class InContext {
 public:
  explicit InContext(CUcontext context) : before_(current_context()) {
    require_driver_success(WARPGAUGE_DRIVER(cuCtxSetCurrent)(context), "cuCtxSetCurrent");
  }
  InContext(const InContext&) = delete;
  ~InContext() { WARPGAUGE_DRIVER(cuCtxSetCurrent)(before_); }

 private:
  CUcontext before_;
};

Partition partition_of(CUdevice device, CUdevResource group, std::int64_t asked_sms) {
  CUdevResourceDesc description = nullptr;
  require_green_contexts(WARPGAUGE_DRIVER(cuDevResourceGenerateDesc)(&description, &group, 1),
                         "cuDevResourceGenerateDesc");
  CUgreenCtx green = nullptr;
  require_green_contexts(
      WARPGAUGE_DRIVER(cuGreenCtxCreate)(&green, description, device, CU_GREEN_CTX_DEFAULT_STREAM),
      "cuGreenCtxCreate");
  Partition partition{.asked_sms = asked_sms};
  partition.green.reset(green);
  require_green_contexts(WARPGAUGE_DRIVER(cuCtxFromGreenCtx)(&partition.context, green),
                         "cuCtxFromGreenCtx");
  CUdevResource granted{};
  require_green_contexts(
      WARPGAUGE_DRIVER(cuGreenCtxGetDevResource)(green, &granted, CU_DEV_RESOURCE_TYPE_SM),
      "cuGreenCtxGetDevResource");
  partition.granted_sms = granted.sm.smCount;
  return partition;
}

}  // namespace

void destroy_green_context(CUgreenCtx context) {
  WARPGAUGE_DRIVER(cuGreenCtxDestroy)(context);
}

std::array<Partition, 2> two_partitions(const Device& device) {
  if (device.sm_count < fewest_sms(device)) {
    no_green_contexts("two partitions need " + std::to_string(fewest_sms(device)) +
                      " SMs, and this GPU has " + std::to_string(device.sm_count));
  }
  CUdevice handle = 0;
  require_driver_success(WARPGAUGE_DRIVER(cuDeviceGet)(&handle, current_device()), "cuDeviceGet");
  CUdevResource whole{};
  require_green_contexts(
      WARPGAUGE_DRIVER(cuDeviceGetDevResource)(handle, &whole, CU_DEV_RESOURCE_TYPE_SM),
      "cuDeviceGetDevResource");
  std::array<CUdevResource, 2> groups{};
  const std::optional<std::int64_t> asked_sms = split_in_two(device, [&](std::int64_t sm_count) {
    unsigned count = groups.size();
    const CUresult result = WARPGAUGE_DRIVER(cuDevSmResourceSplitByCount)(
        groups.data(), &count, &whole, nullptr, 0, static_cast<unsigned>(sm_count));
    if (result == CUDA_ERROR_INVALID_RESOURCE_CONFIGURATION) return 0U;
    require_green_contexts(result, "cuDevSmResourceSplitByCount");
    return count;
  });
  if (!asked_sms) no_green_contexts("the driver splits this GPU into no two groups of SMs");
  return {partition_of(handle, groups[0], *asked_sms), partition_of(handle, groups[1], *asked_sms)};
}

CUcontext current_context() {
  CUcontext context = nullptr;
  require_driver_success(WARPGAUGE_DRIVER(cuCtxGetCurrent)(&context), "cuCtxGetCurrent");
  return context;
}

ContextStream::ContextStream(CUcontext context, int priority) : context_(context) {
  const InContext current{context_};
  stream_.emplace(priority);
}

CUfunction ContextStream::function_of(const void* kernel) const {
  const InContext current{context_};
  CUfunction function = nullptr;
  require_success(cudaGetFuncBySymbol(&function, kernel), "cudaGetFuncBySymbol");
  return function;
}

void ContextStream::launch(CUfunction function, unsigned blocks, unsigned threads,
                           void* parameter) const {
  const InContext current{context_};
  require_driver_success(WARPGAUGE_DRIVER(cuLaunchKernel)(function, blocks, 1, 1, threads, 1, 1, 0,
                                                          *stream_, &parameter, nullptr),
                         "cuLaunchKernel");
}

void ContextStream::wait() const {
  const InContext current{context_};
  stream_->wait();
}

}  // namespace warpgauge::green_context_suite
