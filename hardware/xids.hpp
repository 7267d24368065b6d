#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace warpgauge {

/// An error event of the driver.
struct Xid {
  std::int64_t number = 0;
  std::string_view meaning;
};

/// Those for which operators take a card out of service. Many others, such as 13, 31, 43 and 45,
/// are the fault of a program.
inline constexpr auto kHardwareXids = std::to_array<Xid>({
    {48, "a double-bit ECC error"},
    {62, "a halt of its microcontroller"},
    {63, "a memory row or page that had to be replaced"},
    {64, "a memory row or page that could not be replaced"},
    {74, "an NVLink error"},
    {79, "falling off the bus"},
    {92, "a high rate of single-bit ECC errors"},
    {94, "a contained memory error"},
    {95, "an uncontained memory error"},
    {119, "a timeout of its firmware"},
    {120, "an error of its firmware"},
    {140, "an unrecovered ECC error"},
});

}  // namespace warpgauge
