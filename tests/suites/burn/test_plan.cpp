// What a burn does when, and in which types, on cards and hosts that we cannot run on.
#include <doctest/doctest.h>

#include <map>
#include <set>

#include "hardware/architectures.hpp"
#include "suites/burn/plan.hpp"
#include "suites/burn/pulse.hpp"
#include "suites/burn/timetable.hpp"
#include "tests/suites/real_cards.hpp"

using namespace warpgauge;
using namespace warpgauge::burn_suite;

namespace {

constexpr std::int64_t kCycleMs = 20'000;

Timetable burn_of(int seconds, std::int64_t start_ms, Options options = {}, bool library = false) {
  options["seconds"] = std::to_string(seconds);
  return {options, start_ms, library};
}

/// The stretches in the order in which the program goes through them.
std::vector<Stretch> stretches_of(const Timetable& table, int seconds) {
  std::vector<Stretch> all;
  for (std::int64_t ms = 0; ms < std::int64_t{1000} * seconds; ms = all.back().end_ms) {
    all.push_back(table.at(ms));
    REQUIRE(all.back().end_ms > ms);
  }
  return all;
}

std::string types_on(const std::string& capability, const std::string& name = "") {
  Device device;
  device.compute_capability = capability;
  device.name = name;
  const gemm::Family family = family_for(device, {});
  std::string names{name_of(element_of(family))};
  for (const ProductType& type : other_types_of(device, {family, element_of(family)})) {
    names += type.family == gemm::Family::fp32 ? " plain-" : " ";
    names += name_of(type.element);
  }
  return names;
}

}  // namespace

TEST_CASE("whenever it starts, a burn of 30 seconds has every phase, and is steady half the time") {
  for (std::int64_t start_ms = 0; start_ms < kCycleMs; start_ms += 97) {
    std::map<std::pair<Phase, int>, std::int64_t> length_ms;
    std::int64_t from_ms = 0;
    for (const Stretch& stretch : stretches_of(burn_of(30, start_ms), 30))
      length_ms[{stretch.phase, stretch.pulse_hz}] +=
          stretch.end_ms - std::exchange(from_ms, stretch.end_ms);
    CHECK(length_ms.size() == 5 + pulse_rates_hz().size());
    CHECK(length_ms[{Phase::pulses, 1}] >= 2150);
    CHECK(length_ms[{Phase::steady, 0}] >= 15'000);
  }
}

TEST_CASE("a burn begins and ends steadily, and settles for 1.5 s before it counts as steady") {
  for (const int seconds : {10, 17, 30, 61}) {
    for (std::int64_t start_ms = 0; start_ms < kCycleMs; start_ms += 97) {
      const Timetable table = burn_of(seconds, start_ms, {}, /*library=*/seconds == 61);
      std::int64_t from_ms = 0, rough_until_ms = -1500;
      for (const Stretch& stretch : stretches_of(table, seconds)) {
        if (stretch.phase == Phase::steady) {
          REQUIRE(from_ms >= rough_until_ms + 1500);
        } else {
          REQUIRE((from_ms >= 5000 && stretch.end_ms <= 1000 * seconds - 3000));
          if (stretch.phase != Phase::settling) rough_until_ms = stretch.end_ms;
        }
        from_ms = stretch.end_ms;
      }
    }
  }
}

TEST_CASE("burns that began seconds apart are in the same phase at the same time") {
  constexpr std::int64_t kFirstMs = 987'654'321, kLaterByMs = 3456;
  const Timetable first = burn_of(600, kFirstMs), second = burn_of(600, kFirstMs + kLaterByMs);
  const Timetable from_log = burn_of(600, second.start_in_cycle_ms());
  for (std::int64_t ms = 5000; ms < 60'000; ms += 33) {
    const Stretch one = first.at(ms + kLaterByMs), other = second.at(ms);
    REQUIRE((one.phase == other.phase && one.pulse_hz == other.pulse_hz));
    REQUIRE(one.end_ms == other.end_ms + kLaterByMs);
    REQUIRE(from_log.at(ms).end_ms == other.end_ms);
  }
}

TEST_CASE("short burns and cuBLASLt's are steady, and --load holds one phase throughout") {
  const auto phases = [](int seconds, const Options& options) {
    std::set<Phase> found;
    for (const Stretch& stretch : stretches_of(burn_of(seconds, 7000, options), seconds))
      found.insert(stretch.phase);
    return found;
  };
  CHECK(phases(9, {}) == std::set{Phase::steady});
  CHECK(phases(60, {{"kernel", "vendor"}}) == std::set{Phase::steady});
  CHECK(phases(60, {{"load", "steady"}}) == std::set{Phase::steady});
  CHECK(phases(2, {{"load", "pulses"}}) == std::set{Phase::pulses});
}

TEST_CASE("GPUs whose clocks differ pause at the same moments, also where the clocks wrap") {
  constexpr std::uint32_t kAheadNs = 3'999'999'999, kStepNs = 20'000;
  for (const auto& [hz, pauses_in_wrap] : {std::pair{1, 4}, {10, 43}, {10'000, 42'950}}) {
    const Pulse one{periods_at(hz), 0}, other{periods_at(hz), kAheadNs};
    int pauses = 0, paused = 0, apart = 0, steps = 0;
    for (std::uint64_t ns = 0; ns < 1ULL << 32U; ns += kStepNs, ++steps) {
      const auto now = static_cast<std::uint32_t>(ns);
      apart += static_cast<int>(one.is_off(now) != other.is_off(now + kAheadNs));
      pauses += static_cast<int>(one.is_off(now - kStepNs) && !one.is_off(now));
      paused += static_cast<int>(one.is_off(now));
    }
    CHECK(apart == 0);
    CHECK(pauses == pauses_in_wrap);
    CHECK(100.0 * paused / steps == doctest::Approx(40).epsilon(0.01));
  }
  const Pulse ending{.gpu_ahead_ns = 7, .end_host_ns = 2};
  CHECK_FALSE(ending.has_ended(0xffffffffU));
  CHECK(ending.has_ended(9));
}

TEST_CASE("each generation burns in the types that it has") {
  CHECK(types_on("6.1") == "fp32 plain-fp64");
  CHECK(types_on("7.0") == "fp16 plain-fp32 plain-fp64");
  CHECK(types_on("7.5") == "fp16 int8 plain-fp32 plain-fp64");
  CHECK(types_on("7.5", "NVIDIA GeForce GTX 1660") == "fp32 plain-fp64");
  CHECK(types_on("8.0") == "bf16 int8 fp16 tf32 plain-fp32 fp64");
  CHECK(types_on("8.6") == "bf16 int8 fp16 tf32 plain-fp32 plain-fp64");
  CHECK(types_on("8.9") == "bf16 int8 fp16 tf32 fp8 plain-fp32 plain-fp64");
  CHECK(types_on("9.0") == "bf16 int8 fp16 tf32 fp8 plain-fp32 fp64");
  CHECK(types_on("12.0") == types_on("8.9"));
}

TEST_CASE("on every card the other types fit into one slot of the main product") {
  const auto input_bits = [](gemm::Element element, const gemm::Shape& shape) {
    return bits_of(element) * (shape.rows + shape.columns) * shape.depth;
  };
  for (const Gpu& card : real_cards()) {
    const gemm::Family family = family_for(card, {});
    const std::size_t slot = input_bits(element_of(family), shape_of(workload(card, {}).front()));
    for (const ProductType& type : other_types_of(card, {family, element_of(family)})) {
      const gemm::Shape shape = other_shape(card, type);
      CHECK(3 * (input_bits(type.element, shape) + std::size_t{32} * shape.rows * shape.columns) <=
            slot);
      CHECK(shape.depth % 256 == 0);
      if (type.family == gemm::Family::hopper && type.element == gemm::Element::fp8)
        CHECK(shape.rows % gemm::kHopperFp8Tiling.tall_rows + shape.depth % 512 == 0);
    }
  }
}

TEST_CASE("a fault that a load cannot act out is refused") {
  const Gpu card = real_cards().front();
  CHECK_THROWS_AS(workload(card, {{"load", "memory"}, {"inject", "bit"}}), UsageError);
  CHECK_THROWS_AS(workload(card, {{"load", "pulses"}, {"kernel", "vendor"}}), UsageError);
  CHECK_NOTHROW(workload(card, {{"load", "memory"}, {"inject", "memory"}}));
}
