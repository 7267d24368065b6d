#pragma once

#include "schema/log.hpp"

namespace warpgauge {

/// What CUDA says of a GPU, without making a context on it.
Device query_device(int index);

/// Makes the GPU current and spins on it until its clock is up.
DeviceView open_device(int index);

/// Keeps this thread, and so the memory that it touches first, on the CPUs next to the current
/// GPU. Does nothing where the system does not say which those are.
void stay_near_gpu();

}  // namespace warpgauge
