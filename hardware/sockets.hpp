#pragma once

#include <array>
#include <string_view>

namespace warpgauge {

/// The socket that a model is sold by, where the driver's name for it leaves that out.
struct Socket {
  std::string_view driver_name;
  std::string_view socket;
};

inline constexpr auto kSockets = std::to_array<Socket>({
    {"NVIDIA H100 80GB HBM3", "SXM5"},
    {"NVIDIA H200", "SXM5"},
    {"NVIDIA B200", "SXM"},
});

}  // namespace warpgauge
