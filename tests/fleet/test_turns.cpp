#include <doctest/doctest.h>

#include <future>

#include "harness/turns.hpp"

using namespace warpgauge;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

TEST_CASE("a turn that never ends passes to one thread at a time, even if it ends late") {
  Turns turns{50ms};
  const Clock::time_point start = Clock::now();
  const std::int64_t hung = turns.begin();
  turns.begin();
  turns.end(hung);
  turns.begin();
  CHECK(Clock::now() - start >= 100ms);
}

TEST_CASE("a turn that has ended keeps no one waiting") {
  Turns turns{24h};
  turns.end(turns.begin());
  CHECK(turns.begin() == 2);
}

TEST_CASE("threads wait at the start line until the last has come, but not for ever") {
  StartLine line{2};
  const std::future<void> first = std::async(std::launch::async, [&line] { line.arrive(24h); });
  CHECK(first.wait_for(20ms) == std::future_status::timeout);
  line.arrive(24h);
  first.wait();
  StartLine{2}.arrive(1ms);
}
