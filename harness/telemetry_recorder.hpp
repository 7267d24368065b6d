#pragma once

#include <vector>

#include "schema/machine_io.hpp"

namespace warpgauge {

/// Collects a suite's readings. Whenever there are more than a log may hold, it keeps every second
/// one, so that they stay evenly spread over a suite of any length.
class TelemetryRecorder {
 public:
  void add(std::int64_t time_ms, const GpuReading& reading);

  /// Has the channels that most readings gave, and the readings that gave all of those.
  [[nodiscard]] Telemetry finish() const;

 private:
  std::vector<Params> kept_;
  std::size_t offered_ = 0;
  std::size_t stride_ = 1;
};

}  // namespace warpgauge
