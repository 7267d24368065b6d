#include "harness/probe/nvml.hpp"

#include <doctest/doctest.h>

using namespace warpgauge;

TEST_CASE("a GPU is found by its UUID, wherever it stands in NVML's list") {
  CHECK(Nvml{"capped", FAKE_NVML}.complete({}).power_limit_mw == 350'000);
  CHECK(Nvml{"stock", FAKE_NVML}.complete({}).power_limit_mw == 700'000);
}

TEST_CASE("what NVML lacks, does not support or cannot find stays unknown") {
  CHECK(Nvml{"reticent", FAKE_NVML}.complete({}) == Gpu{});
  CHECK(Nvml{"elsewhere", FAKE_NVML}.complete({}) == Gpu{});
  const Nvml absent{"stock", "no-such-library.so"};
  CHECK(absent.complete({}) == Gpu{});
  CHECK_FALSE(absent.read_conditions().other_gpu_processes.has_value());
  CHECK_FALSE(absent.read_conditions().throttled_readings.has_value());
}

TEST_CASE("a MIG slice has its own profile and processes, and its card's power limit") {
  const Nvml slice{"slice", FAKE_NVML};
  CHECK(slice.complete({}).mig_profile == "1g.10gb");
  CHECK(slice.complete({}).power_limit_mw == 700'000);
  CHECK(slice.read_conditions().other_gpu_processes == 1);
}

TEST_CASE("throttling is named, but an idle GPU is not throttled") {
  const Conditions busy = Nvml{"capped", FAKE_NVML}.read_conditions();
  CHECK(busy.throttled_readings == 1);
  CHECK(busy.throttle_reasons == std::vector<std::string>{"power_cap", "thermal"});
  CHECK(Nvml{"stock", FAKE_NVML}.read_conditions().throttled_readings == 0);
}
