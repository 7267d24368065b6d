#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "schema/json.hpp"

namespace warpgauge {

/// In JSON output, what is not known is null.
template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json{};
}

}  // namespace warpgauge
