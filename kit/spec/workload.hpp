#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "schema/log.hpp"
#include "support/bytes.hpp"

namespace warpgauge {

/// The seed of all input data.
inline constexpr std::int64_t kSeed = 20'070'623;

enum class Timer {
  gpu,     ///< Nanoseconds between CUDA events.
  tracer,  ///< Nanoseconds between stamps that CUPTI takes of a kernel itself.
  host,    ///< Nanoseconds on the host's steady clock.
  cycles,  ///< The SM's cycle counter.
  none,    ///< Observations that are no durations.
};

/// One series of a workload. The program measures exactly this, and the validator holds the log
/// against it.
struct Planned {
  std::string name;
  Params at;
  Params work;
  std::size_t count = 0;
  Timer timer = Timer::gpu;
  /// The fewest samples that still count, where the timer may lose some. Empty means all.
  std::optional<std::size_t> least_count;
  bool is_optional = false;  ///< It is measured only if need be, so the log may lack it.
  /// Its samples pass while those of another series do, so they add nothing to the wall time.
  bool overlaps = false;
  /// What each sample must move over the host link, in the busier direction.
  std::int64_t link_bytes = 0;
  /// The count in the logs of releases 1 and 2, if they took more samples of the same work.
  std::optional<std::size_t> earlier_count;
};

using Workload = std::vector<Planned>;

SampleKind kind_of(Timer timer);

/// The size of a buffer that is to be read from DRAM: the largest power of two within a quarter
/// of memory and `most_bytes`, but at least sixteen times L2, so that a repeat pass cannot be
/// served from cache.
std::int64_t uncached_bytes(const Device& device, std::int64_t most_bytes);

}  // namespace warpgauge
