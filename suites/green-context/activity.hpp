// What CUPTI recorded, and the times that follow from it.
#pragma once

#include <cstdint>
#include <ctime>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "schema/log.hpp"

namespace warpgauge::green_context_suite {

/// The clock that CUPTI is to stamp with. Its own is the time of day, which can jump. WSL keeps
/// changing the speed of the monotonic clock too, so there it is the raw one.
clockid_t trace_clock(bool under_wsl);

std::int64_t now_ns(clockid_t clock);

struct KernelRun {
  std::string name;
  std::uint32_t correlation = 0;
  /// Both are 0 if CUPTI gave the record up before it had the times.
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
};

struct Activity {
  std::vector<KernelRun> kernels;
  /// When each driver call was entered, by correlation number.
  std::map<std::uint32_t, std::int64_t> entered_ns;
  std::int64_t dropped_records = 0;
};

struct Timings {
  Samples start_ns;  ///< From the entry to the launch call until the kernel starts.
  Samples exec_ns;
};

/// The times of the kernels whose name contains `name`, launched since `since_ns`. A launch with a
/// record missing, or with stamps out of order, gives no sample.
Timings timings_of(const Activity& activity, std::string_view name, std::int64_t since_ns);

}  // namespace warpgauge::green_context_suite
