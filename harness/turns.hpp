// How the threads that measure a node's GPUs wait for each other. A GPU that hangs never says so,
// so every wait has its limit.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>

namespace warpgauge {

/// Lets one thread at a time use something. A turn that lasts too long passes to the next thread,
/// and to that one alone.
class Turns {
 public:
  explicit Turns(std::chrono::milliseconds longest_turn) : longest_turn_(longest_turn) {}

  /// Waits for a turn, and returns its number for `end`.
  std::int64_t begin();
  void end(std::int64_t turn);

 private:
  std::chrono::milliseconds longest_turn_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::int64_t turn_ = 0;
  std::chrono::steady_clock::time_point turn_ends_;
};

/// Lets threads start something together.
class StartLine {
 public:
  explicit StartLine(std::size_t threads) : absent_(threads) {}

  /// Each thread calls this once. It returns when all have, or when its patience ends.
  void arrive(std::chrono::milliseconds patience);

 private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::size_t absent_;
};

}  // namespace warpgauge
