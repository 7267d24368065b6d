#include <doctest/doctest.h>

#include <sstream>

#include "kit/program/host_timing.hpp"
#include "kit/program/turns.hpp"
#include "schema/log_reader.hpp"

using namespace warpgauge;

namespace {

struct FakeClock {
  static inline std::chrono::nanoseconds elapsed{};
  static std::chrono::nanoseconds now() { return elapsed; }
};

}  // namespace

TEST_CASE("the first call warms up and is no sample") {
  std::int64_t cost_ns = 0;
  const auto work = [&cost_ns] { FakeClock::elapsed += std::chrono::nanoseconds{cost_ns += 10}; };
  CHECK(time_on_host<FakeClock>(3, work) == Samples{20, 30, 40});
}

TEST_CASE("series measured in turns alternate, and each gets all its samples") {
  const SuiteSpec spec{.workload = [](const auto&, const auto&) {
    return Workload{{.name = "a", .count = 35, .timer = Timer::host},
                    {.name = "b", .count = 3, .timer = Timer::host}};
  }};
  std::ostringstream out;
  Session session{spec, std::nullopt, {}, out};
  std::int64_t turn = 0;
  measure_in_turns(session, session.workload(),
                   [&turn](const Planned& part) { return Samples(part.count, ++turn); });
  const std::vector<Series> logged = parse_suite_records(out.str(), "test").series;
  CHECK(logged.at(0).samples.size() == 35);
  CHECK(logged.at(1).samples == Samples{7, 13, 19});  // After turns 6, 11 and 16 of the first.
}
