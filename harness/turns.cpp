#include "harness/turns.hpp"

namespace warpgauge {
namespace {

using Clock = std::chrono::steady_clock;

}  // namespace

std::int64_t Turns::begin() {
  std::unique_lock lock{mutex_};
  while (Clock::now() < turn_ends_) ended_.wait_until(lock, Clock::time_point{turn_ends_});
  turn_ends_ = Clock::now() + longest_turn_;
  return ++turn_;
}

void Turns::end(std::int64_t turn) {
  const std::scoped_lock lock{mutex_};
  if (turn == turn_) turn_ends_ = {};
  ended_.notify_all();
}

void StartLine::arrive(std::chrono::milliseconds patience) {
  std::unique_lock lock{mutex_};
  --absent_;
  arrived_.notify_all();
  arrived_.wait_for(lock, patience, [this] { return absent_ == 0; });
}

}  // namespace warpgauge
