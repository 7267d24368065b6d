#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace warpgauge {

/// What was built and what it met. Versions are CUDA's: 13000 for 13.0, and 0 for no driver.
struct CudaSetup {
  int toolkit_version = 0;
  int driver_version = 0;
  std::string architectures;  ///< As CMake lists them.
};

/// "13.0" for 13000.
std::string cuda_version_text(int version);

/// The cause and remedy of a CUDA error that lies in the machine's set-up and is no fault of the
/// suite. `error` is the value of a cudaError_t.
std::optional<std::string> setup_advice(int error, const CudaSetup& setup);

/// Whether this is Linux under Windows (WSL).
bool runs_under_wsl();

/// The cause and remedy of a failure to pin this much host memory.
std::string pinned_memory_advice(std::int64_t bytes, bool under_wsl);

/// Whether only faulty hardware causes this error. An illegal address or a failed launch is not
/// counted, as a bug causes those too. The driver's CUresult has the same values.
bool is_hardware_error(int error);

}  // namespace warpgauge
