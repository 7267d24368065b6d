#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <set>

#include "hardware/architectures.hpp"
#include "suites/green-context/partition.hpp"
#include "suites/green-context/plan.hpp"
#include "tests/suites/real_cards.hpp"

using namespace warpgauge;
using namespace warpgauge::green_context_suite;

namespace {

const Device kH100{.compute_capability = "9.0", .sm_count = 132, .sm_clock_khz = 1'980'000};

/// A made-up driver that rounds requests up as the real one is documented to, and can put
/// `usable_sms` into groups.
Split driver_of(const Device& device, std::int64_t usable_sms) {
  const std::int64_t step = capability_of(device) >= 90 ? 8 : 2;
  return [=](std::int64_t request) {
    const std::int64_t granted = (request + step - 1) / step * step;
    return static_cast<unsigned>(std::min<std::int64_t>(usable_sms / granted, 2));
  };
}

std::set<std::string> scenarios_of(const std::string& mode) {
  std::set<std::string> scenarios;
  for (const Planned& planned : workload(kH100, {{"mode", mode}})) {
    if (planned.name.starts_with("start_")) scenarios.insert(planned.name.substr(6));
  }
  return scenarios;
}

}  // namespace

TEST_CASE("on every real card, the first request for half the SMs gives two partitions") {
  const std::map<std::int64_t, std::int64_t> half_of{
      {14, 4},  {16, 8},  {20, 8},   {30, 12},  {40, 20},  {48, 24},  {56, 28}, {58, 28},
      {68, 32}, {80, 40}, {108, 52}, {128, 64}, {132, 64}, {148, 72}, {170, 80}};
  for (const Gpu& card : real_cards()) {
    INFO(card.name);
    int requests = 0;
    const std::optional<std::int64_t> asked = split_in_two(card, [&](std::int64_t request) {
      ++requests;
      return driver_of(card, card.sm_count)(request);
    });
    CHECK(asked == half_of.at(card.sm_count));
    CHECK(requests == 1);
  }
}

TEST_CASE("a driver that makes only one group is asked for less") {
  CHECK(split_in_two(kH100, driver_of(kH100, 120)) == 56);
  CHECK(split_in_two(kH100, driver_of(kH100, 8)) == std::nullopt);
}

TEST_CASE("two partitions need 8 SMs, or 16 where the step is 8") {
  const Device small{.compute_capability = "8.7", .sm_count = 7};
  CHECK(fewest_sms(small) == 8);
  CHECK(fewest_sms(kH100) == 16);
  CHECK(split_in_two(small, driver_of(small, 7)) == std::nullopt);
}

TEST_CASE("each mode has the idle scenario to compare with") {
  using Names = std::set<std::string>;
  CHECK(scenarios_of("baseline") == Names{"idle", "baseline", "priority"});
  CHECK(scenarios_of("green-context") == Names{"idle", "green"});
  CHECK(scenarios_of("all") == Names{"idle", "baseline", "priority", "green"});
}

TEST_CASE("only an option with several values becomes a coordinate") {
  const Planned last = workload(kH100, {{"load-intensity", "5,10"}, {"workload-size", "4"}}).back();
  CHECK(last.at == Params{{"load_intensity", 10}});
  CHECK(last.work.at("load_elements") == 1'000'000);
}

TEST_CASE("a matrix has at most 64 cells") {
  const std::string eight = "1,2,3,4,5,6,7,8";
  Options options{{"load-intensity", eight}, {"workload-size", eight}};
  CHECK(std::ranges::count(workload(kH100, options), "start_green", &Planned::name) == 64);
  options["samples"] = "10,20";
  CHECK_THROWS_AS(workload(kH100, options), UsageError);
}

TEST_CASE("a load that would trip a watchdog or the time limit is refused beforehand") {
  CHECK_THROWS_WITH_AS(workload(kH100, {{"load-intensity", "1000"}, {"workload-size", "256"}}),
                       doctest::Contains("one launch"), UsageError);
  CHECK_THROWS_WITH_AS(workload(kH100, {{"load-intensity", "1000"}, {"workload-size", "24"}}),
                       doctest::Contains("lower --samples"), UsageError);
}

TEST_CASE("the default load is within those limits on every real card") {
  for (const Gpu& card : real_cards()) CHECK_NOTHROW(workload(card, {{"mode", "all"}}));
}
