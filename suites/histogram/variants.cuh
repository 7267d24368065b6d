// The GPU variants, each as a function that times itself on a job.
#pragma once

#include <functional>
#include <string>

#include "kit/program/handles.cuh"
#include "kit/program/timing.cuh"
#include "suites/histogram/kernels.cuh"

namespace warpgauge::histogram_suite {

struct Job {
  Pixels pixels;
  std::uint32_t* bins;  ///< Holds rubbish at first: a variant that adds to it must clear it.
  cudaStream_t stream;
  std::size_t sample_count;

  Samples time(const std::function<void()>& enqueue) const {
    return time_on_gpu(stream, sample_count, enqueue);
  }
};

using Variant = Samples (*)(const Job&);

/// Null for a library that this build lacks.
Variant variant_named(const std::string& name);

Samples time_cub(const Job& job);
extern const Variant kTimeNpp;

}  // namespace warpgauge::histogram_suite
