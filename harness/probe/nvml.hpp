#pragma once

#include <memory>
#include <optional>
#include <string>

#include "schema/log.hpp"

namespace warpgauge {

/// One GPU as NVML sees it. The library is loaded at run time, and whatever it lacks, refuses or
/// does not support stays empty.
class Nvml {
 public:
  /// `uuid` is CUDA's, as 8-4-4-4-12 hexadecimal digits.
  explicit Nvml(const std::string& uuid, const char* library = "libnvidia-ml.so.1");

  /// Adds what NVML knows to what CUDA said.
  [[nodiscard]] Gpu complete(Gpu gpu) const;

  /// One reading. `other_gpu_processes` counts every compute process, as their ids mean nothing
  /// inside a container: the caller knows how many are its own.
  [[nodiscard]] Conditions read_conditions() const;

 private:
  using Handle = void*;

  /// The status of a call; that of a missing function if the library lacks it.
  template <class... Arguments>
  int call(const char* function, Arguments... arguments) const;
  /// The value of `function(card, arguments..., &value)`.
  template <class Value = unsigned, class... Arguments>
  std::optional<std::int64_t> number(const char* function, Arguments... arguments) const;
  /// The current half of a current and pending setting.
  std::optional<bool> mode(const char* function) const;
  [[nodiscard]] std::optional<std::int64_t> process_count() const;

  std::shared_ptr<void> library_;
  Handle card_ = nullptr;
  Handle slice_ = nullptr;  ///< Set for a MIG slice of the card.
};

}  // namespace warpgauge
