#include "harness/probe/nvml.hpp"

#include <doctest/doctest.h>

using namespace warpgauge;

TEST_CASE("a GPU is found by its UUID, wherever it stands in NVML's list") {
  CHECK(Nvml{"capped", FAKE_NVML}.describe({}).gpu.power_limit_mw == 350'000);
  CHECK(Nvml{"stock", FAKE_NVML}.describe({}).gpu.power_limit_mw == 700'000);
}

TEST_CASE("what NVML lacks, does not support or cannot find stays unknown") {
  CHECK(Nvml{"reticent", FAKE_NVML}.describe({}).gpu == Gpu{});
  CHECK(Nvml{"elsewhere", FAKE_NVML}.describe({}).gpu == Gpu{});
  const Nvml absent{"stock", "no-such-library.so"};
  CHECK(absent.describe({}).gpu == Gpu{});
  CHECK_FALSE(absent.read_conditions().conditions.other_gpu_processes.has_value());
  CHECK_FALSE(absent.read_conditions().conditions.throttled_readings.has_value());
}

TEST_CASE("a MIG slice has its own profile and processes, and its card's power limit") {
  const Nvml slice{"slice", FAKE_NVML};
  CHECK(slice.describe({}).gpu.mig_profile == "1g.10gb");
  CHECK(slice.describe({}).gpu.power_limit_mw == 700'000);
  CHECK(slice.read_conditions().conditions.other_gpu_processes == 1);
}

TEST_CASE("throttling is named, but an idle GPU is not throttled") {
  const Conditions busy = Nvml{"capped", FAKE_NVML}.read_conditions().conditions;
  CHECK(busy.throttled_readings == 1);
  CHECK(busy.throttle_reasons == std::vector<std::string>{"power_cap", "thermal"});
  CHECK(Nvml{"stock", FAKE_NVML}.read_conditions().conditions.throttled_readings == 0);
}

TEST_CASE("a card is named, and has its own temperature thresholds") {
  const ProbedGpu stock = Nvml{"stock", FAKE_NVML}.describe({});
  CHECK(stock.identity.uuid == "GPU-stock");
  CHECK(stock.identity.serial == "0123");
  CHECK(stock.gpu.temperature_limits_c == Params{{"slowdown", 89}});
  CHECK(Nvml{"slice", FAKE_NVML}.describe({}).identity.uuid == "MIG-slice");
}

TEST_CASE("a healthy card has counters of 0, and one that does not say has none") {
  const GpuReading healthy = Nvml{"stock", FAKE_NVML}.read_health();
  CHECK(healthy.counters == Params{{"ecc_corrected", 0},
                                   {"ecc_uncorrected", 0},
                                   {"pcie_replays", 0},
                                   {"remapped_rows", 0},
                                   {"retired_pages", 0},
                                   {"xid_events", 0}});
  CHECK(healthy.channels ==
        Params{{"memory_clock_mhz", 2619}, {"memory_temperature_c", 48}, {"pcie_width", 16}});
  const GpuReading reticent = Nvml{"reticent", FAKE_NVML}.read_health();
  CHECK(reticent.counters.empty());
  CHECK(reticent.conditions.states.empty());
  CHECK(reticent.channels.empty());
}

TEST_CASE("each of an ailing card's troubles is read") {
  const GpuReading ailing = Nvml{"ailing", FAKE_NVML}.read_health();
  CHECK(ailing.counters == Params{{"ecc_corrected", 30},
                                  {"ecc_uncorrected", 2},
                                  {"pcie_replays", 900},
                                  {"remapped_rows", 7},
                                  {"retired_pages", 10},
                                  {"xid_events", 2},
                                  {"xid_48", 1},
                                  {"xid_63", 1}});
  CHECK(ailing.lifetime_counters == Params{{"ecc_corrected", 3000}, {"ecc_uncorrected", 200}});
  CHECK(ailing.conditions.states == Params{{"gpu_lost", 0},
                                           {"memory_in_use", 1},
                                           {"nvlinks_up", 11},
                                           {"remap_failed", 0},
                                           {"remap_pending", 1},
                                           {"retirement_pending", 1},
                                           {"uncorrected_since_boot", 1}});
  CHECK(Nvml{"lost", FAKE_NVML}.read_health().conditions.states == Params{{"gpu_lost", 1}});
}
