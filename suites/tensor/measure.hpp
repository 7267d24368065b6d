#pragma once

#include "kit/program/session.hpp"

namespace warpgauge::tensor_suite {

/// Why a series is skipped if the program holds no code for it.
inline constexpr const char* kBuiltForOlderGpus =
    "warpgauge was built for older GPUs, without this instruction; build it on this machine";

void measure_loops(Session& session);
void measure_products(Session& session);

}  // namespace warpgauge::tensor_suite
