// Calls into NVML, typed by its own header and found by name at run time.
#pragma once

#include <nvml.h>

#include <memory>
#include <optional>
#include <string>

#include "schema/log.hpp"

// Old drivers have only the functions that the header calls deprecated.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#define NVML_FUNCTION(name)      \
  NvmlFunction<decltype(name)> { \
#name                        \
  }

namespace warpgauge {

template <class Signature>
struct NvmlFunction {
  const char* name;
};

class NvmlCard {
 public:
  NvmlCard(const std::string& uuid, const char* library);

  template <class Signature, class... Arguments>
  nvmlReturn_t call(NvmlFunction<Signature> function, Arguments... arguments) const {
    auto* const address = reinterpret_cast<Signature*>(find(function.name));
    return address != nullptr ? address(arguments...) : NVML_ERROR_FUNCTION_NOT_FOUND;
  }

  /// Calls `function(card, arguments...)`. False unless it succeeds.
  template <class Signature, class... Arguments>
  bool ask(NvmlFunction<Signature> function, Arguments... arguments) const {
    return card != nullptr && call(function, card, arguments...) == NVML_SUCCESS;
  }

  /// The value of `function(card, arguments..., &value)`.
  template <class Value = unsigned, class Signature, class... Arguments>
  std::optional<std::int64_t> number(NvmlFunction<Signature> function,
                                     Arguments... arguments) const {
    Value value{};
    if (!ask(function, arguments..., &value)) return std::nullopt;
    return static_cast<std::int64_t>(value);
  }

  /// The slice if this is one, or else the card: what has memory and processes.
  [[nodiscard]] nvmlDevice_t own() const { return slice != nullptr ? slice : card; }

  std::string full_uuid;  ///< With "GPU-" or "MIG-".
  nvmlDevice_t card = nullptr;
  nvmlDevice_t slice = nullptr;  ///< Set for a MIG slice of the card.
  /// Set once Xid events are watched for. It lasts as long as the process.
  nvmlEventSet_t events = nullptr;
  Params xid_counts;

 private:
  [[nodiscard]] void* find(const char* function) const;

  std::shared_ptr<void> library_;
};

/// Drivers answer 0 for some things that they do not know.
inline std::optional<std::int64_t> positive(std::optional<std::int64_t> value,
                                            std::int64_t factor = 1) {
  return value > 0 ? std::optional{*value * factor} : std::nullopt;
}

inline void set_if_known(Params& params, const char* key, std::optional<std::int64_t> value) {
  if (value) params[key] = *value;
}

}  // namespace warpgauge
