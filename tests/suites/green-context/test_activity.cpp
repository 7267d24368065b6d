#include <doctest/doctest.h>

#include "kit/program/failures.hpp"
#include "suites/green-context/tracer.hpp"

using namespace warpgauge;
using namespace warpgauge::green_context_suite;

TEST_CASE("only a whole pair of records in order gives a sample") {
  const Activity activity{.kernels = {{"small", 1, 50, 60},    // Launched during the warm-up.
                                      {"small", 2, 108, 110},  // The one sample.
                                      {"load", 3, 210, 290},
                                      {"small", 4, 0, 0},       // Given up by CUPTI.
                                      {"small", 5, 399, 405},   // Started before its launch.
                                      {"small", 6, 510, 520}},  // Its call's record was dropped.
                          .entered_ns = {{1, 40}, {2, 100}, {3, 200}, {4, 300}, {5, 400}}};
  const Timings timings = timings_of(activity, "small", 100);
  CHECK(timings.start_ns == Samples{8});
  CHECK(timings.exec_ns == Samples{2});
}

TEST_CASE("under WSL, which slews the monotonic clock, CUPTI is given the raw one") {
  CHECK(trace_clock(/*under_wsl=*/true) == CLOCK_MONOTONIC_RAW);
  CHECK(trace_clock(/*under_wsl=*/false) == CLOCK_MONOTONIC);
}

TEST_CASE("built without CUPTI's headers, the suite is skipped with the remedy") {
  CHECK_THROWS_WITH_AS((Tracer{{"libcupti.so.13"}, CLOCK_MONOTONIC}),
                       "it was built without CUPTI's headers; install the CUDA toolkit's CUPTI "
                       "package, with its headers, and build again",
                       Unsupported);
}
