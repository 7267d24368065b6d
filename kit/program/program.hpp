#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace warpgauge {

/// Runs the body of a suite's program or the probe, and ends it as kit/spec/protocol.hpp says.
int run_program(const std::function<void()>& body);

/// If `words` starts with `flag` and a GPU's number, removes both and returns the number.
std::optional<int> take_device_flag(std::vector<std::string>& words, std::string_view flag);

}  // namespace warpgauge
