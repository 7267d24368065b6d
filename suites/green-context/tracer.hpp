#pragma once

#include <string>
#include <vector>

#include "suites/green-context/activity.hpp"

namespace warpgauge::green_context_suite {

/// Records driver calls and kernels through CUPTI. A process can have only one at a time.
class Tracer {
 public:
  /// Uses the first of `libraries` that loads. Throws Unsupported, with the remedy.
  Tracer(const std::vector<std::string>& libraries, clockid_t clock);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer();  // NOLINT(performance-trivially-destructible): only the one in absent/ is trivial.

  /// All that was recorded since the last call. The GPU must have finished its work.
  [[nodiscard]] Activity take() const;

  /// The time on the clock of its stamps.
  [[nodiscard]] std::int64_t now_ns() const { return green_context_suite::now_ns(clock_); }

 private:
  clockid_t clock_;
};

}  // namespace warpgauge::green_context_suite
