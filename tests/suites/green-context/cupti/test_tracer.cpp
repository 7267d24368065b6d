#include <doctest/doctest.h>

#include <cstdlib>

#include "kit/program/failures.hpp"
#include "suites/green-context/tracer.hpp"

using namespace warpgauge;
using namespace warpgauge::green_context_suite;

namespace {

/// Why the suite would be skipped with this library.
std::string skip_reason(const std::string& library) {
  try {
    const Tracer tracer{{library}, CLOCK_MONOTONIC};
  } catch (const Unsupported& reason) {
    return reason.what();
  }
  return "";
}

bool says(const std::string& reason, std::string_view words) {
  return reason.find(words) != std::string::npos;
}

}  // namespace

TEST_CASE("without CUPTI the suite is skipped, with the remedy and no path") {
  const std::string reason = skip_reason("/nowhere/libcupti.so.13");
  CHECK(says(reason, "install the CUDA toolkit's CUPTI"));
  CHECK_FALSE(says(reason, "/"));
}

TEST_CASE("a library that is not CUPTI is a skip, not a crash") {
  CHECK(says(skip_reason("libm.so.6"), "may not match the driver"));
}

TEST_CASE("start time runs from the entry to the launch call, not from its exit") {
  const Tracer tracer{{"/nowhere/libcupti.so.13", FAKE_CUPTI}, CLOCK_MONOTONIC};
  const std::int64_t since_ns = tracer.now_ns();
  const Activity activity = tracer.take();
  const Timings timings = timings_of(activity, "small_kernel", since_ns);
  CHECK(timings.start_ns == Samples{8000});
  CHECK(timings.exec_ns == Samples{1500});
  CHECK(activity.dropped_records == 3);
  CHECK(tracer.take().kernels.empty());
}

TEST_CASE("CUPTI stamps with the clock that the tracer was given") {
  // The time of day is decades away from the others, so a clock that was ignored shows.
  for (const clockid_t clock : {CLOCK_MONOTONIC_RAW, CLOCK_REALTIME}) {
    const Tracer tracer{{FAKE_CUPTI}, clock};
    const std::int64_t before_ns = now_ns(clock);
    const std::int64_t stamp_ns = tracer.take().entered_ns.at(7);
    CHECK(before_ns <= stamp_ns);
    CHECK(stamp_ns <= tracer.now_ns());
  }
}

TEST_CASE("a CUPTI that is busy or not permitted is a skip, with its own remedy") {
  for (const auto& [error, remedy] : {std::pair{"35", "NVreg_RestrictProfilingToAdminUsers=0"},
                                      {"39", "another profiler"},
                                      {"40", "virtual GPU"},
                                      {"45", "WSL"},
                                      {"999", "update the driver"}}) {
    setenv("FAKE_CUPTI_ERROR", error, 1);
    const std::string reason = skip_reason(FAKE_CUPTI);
    INFO(reason);
    CHECK(says(reason, std::string{"error "} + error));
    CHECK(says(reason, remedy));
  }
  unsetenv("FAKE_CUPTI_ERROR");
}
