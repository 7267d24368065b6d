// The driver's side of the suite. Its functions come through the runtime, so that the program
// starts on a machine without the driver's library.
#pragma once

#include <cuda.h>

#include <array>
#include <optional>

#include "kit/program/handles.cuh"
#include "schema/fingerprint.hpp"

namespace warpgauge::green_context_suite {

void destroy_green_context(CUgreenCtx context);

/// A green context: a share of the GPU's SMs.
struct Partition {
  Owner<CUgreenCtx, destroy_green_context> green;
  CUcontext context = nullptr;
  std::int64_t asked_sms = 0;
  std::int64_t granted_sms = 0;
};

/// Two partitions of about half the GPU each. Throws Unsupported, with the remedy.
std::array<Partition, 2> two_partitions(const Device& device);

CUcontext current_context();

/// A stream in a context of its choice, which must outlive it.
class ContextStream {
 public:
  explicit ContextStream(CUcontext context, int priority = 0);

  /// The driver's handle of a kernel, loaded for this stream.
  [[nodiscard]] CUfunction function_of(const void* kernel) const;
  /// Launches a kernel that has one parameter.
  void launch(CUfunction function, unsigned blocks, unsigned threads, void* parameter) const;
  void wait() const;

 private:
  CUcontext context_;
  std::optional<Stream> stream_;
};

}  // namespace warpgauge::green_context_suite
