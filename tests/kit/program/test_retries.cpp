// The GPUs and hosts here are made up.
#include <doctest/doctest.h>

#include "kit/program/failures.hpp"
#include "kit/program/retries.hpp"

using namespace warpgauge;

namespace {

constexpr std::int64_t kMs = 1'000'000;

Spin at_2_ghz(std::int64_t ns) {
  return {.cycles = 2 * ns, .ns = ns};
}

}  // namespace

TEST_CASE("a spin that was left alone is taken at once") {
  int spins = 0;
  const Spin spin = undisturbed_spin([&](std::int64_t ns) {
    ++spins;
    return at_2_ghz(ns);
  });
  CHECK(spins == 1);
  CHECK(spin.ns == 10 * kMs);
}

TEST_CASE("a spin that was preempted is tried again") {
  for (const Spin preempted : {Spin{.cycles = 9'000'000'000, .ns = 10 * kMs, .moved = true},
                               Spin{.cycles = -5, .ns = 10 * kMs}, Spin{.cycles = 100, .ns = -3},
                               Spin{.cycles = 14 * kMs, .ns = 10 * kMs, .lost_ns = 3 * kMs}}) {
    int spins = 0;
    const Spin spin =
        undisturbed_spin([&](std::int64_t ns) { return spins++ == 0 ? preempted : at_2_ghz(ns); });
    CHECK(spins == 2);
    CHECK(spin.cycles == 2 * spin.ns);
  }
}

TEST_CASE("beside a neighbour the spin shrinks until it fits a time slice") {
  const Spin spin = undisturbed_spin([](std::int64_t ns) {
    return ns > 2 * kMs ? Spin{.cycles = 1, .ns = ns, .moved = true} : at_2_ghz(ns);
  });
  CHECK(spin.ns == 1'250'000);
}

TEST_CASE("if every spin is preempted, one that stayed on its SM will do, and no other") {
  const auto always_preempted = [](bool moved) {
    return undisturbed_spin([=](std::int64_t ns) { return Spin{2 * ns, ns, ns / 2, moved}; });
  };
  CHECK(always_preempted(false).cycles == kMs);
  CHECK_THROWS_AS(always_preempted(true), Unsupported);
}

TEST_CASE("a host that queues slowly is measured again behind a longer hold, or skipped") {
  const auto holds_for = [](std::int64_t queueing_ns) {
    Samples holds;
    return with_long_enough_hold([&](std::int64_t hold_ns) {
      holds.push_back(hold_ns / kMs);
      return hold_ns > queueing_ns ? std::optional{holds} : std::nullopt;
    });
  };
  CHECK(holds_for(kMs) == Samples{2});
  CHECK(holds_for(20 * kMs) == Samples{2, 8, 32});
  CHECK_THROWS_AS(holds_for(1000 * kMs), Unsupported);
}

TEST_CASE("late queueing is allowed only for as long as it is asked for") {
  {
    const LateQueueingAllowed whole_trial;
    { const LateQueueingAllowed one_library; }
    CHECK(is_late_queueing_allowed());
  }
  CHECK_FALSE(is_late_queueing_allowed());
}
