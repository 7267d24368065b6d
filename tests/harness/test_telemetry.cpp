#include <doctest/doctest.h>

#include "harness/telemetry_recorder.hpp"
#include "support/time.hpp"

using namespace warpgauge;

TEST_CASE("eight hours of readings stay within a log's limit, evenly spread") {
  constexpr std::int64_t kEndMs = 8 * 3600 * 1000;
  TelemetryRecorder recorder;
  for (std::int64_t ms = 0; ms < kEndMs; ms += 250) recorder.add(ms, {{.power_mw = ms}});
  const Telemetry telemetry = recorder.finish();
  const Samples& times = telemetry.at(channel::kTimeMs);
  CHECK(times.size() == 900);
  CHECK(times.back() == kEndMs - 32'000);
  CHECK(times.at(1) == 32'000);
  CHECK(telemetry.at(channel::kPowerMw) == times);
}

TEST_CASE("a value that the driver did not give is never made up") {
  TelemetryRecorder recorder;
  recorder.add(1, {{.temperature_c = 50, .power_mw = 7}});
  recorder.add(2, {{.power_mw = 8}, {{"rare", 1}}});
  recorder.add(3, {{.temperature_c = 52, .power_mw = 9}});
  recorder.add(4, {});
  CHECK(recorder.finish() ==
        Telemetry{{"time_ms", {1, 3}}, {"temperature_c", {50, 52}}, {"power_mw", {7, 9}}});
}

TEST_CASE("the time of a burn is read as people type it") {
  for (const char* text :
       {"5400", "5400s", "90m", "90 Min", "1.5h", "1h30m", " 1 hour 30 minutes "}) {
    CHECK_MESSAGE(parse_duration_s(text) == 5400, text);
  }
  for (const char* text : {"", "m", "1h30", "1,5h", "-5m", "nans", "10 days", "1e9h"}) {
    CHECK_MESSAGE(!parse_duration_s(text), text);
  }
}
