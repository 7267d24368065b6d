#pragma once

#include <omp.h>

#include <algorithm>

namespace warpgauge {

/// One thread for each CPU that the process may use. OMP_NUM_THREADS has no say: rented machines
/// often set it to 1 for other programs' sake.
inline int cpu_threads() {
  return std::min(omp_get_num_procs(), omp_get_thread_limit());
}

}  // namespace warpgauge
