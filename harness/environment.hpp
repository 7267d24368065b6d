#pragma once

#include <string>
#include <vector>

namespace warpgauge {

/// Removes the variables that change how CUDA launches, queues or computes from this process's
/// environment, and so from its children's. Returns the names of those that were set. Call it
/// before starting any thread.
std::vector<std::string> set_aside_cuda_variables();

}  // namespace warpgauge
