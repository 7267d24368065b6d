// What tensor and burn plan for cards that we cannot run on, and how they would judge them.
#include <doctest/doctest.h>

#include <algorithm>

#include "hardware/architectures.hpp"
#include "kit/spec/registry.hpp"
#include "tests/suites/real_cards.hpp"

using namespace warpgauge;

namespace {

Gpu card_named(const std::string& word) {
  for (const Gpu& card : real_cards()) {
    if (card.name.find(word) != std::string::npos) return card;
  }
  throw Error{"no card " + word};
}

Gpu renamed(Gpu card, std::string name) {
  card.name = std::move(name);
  return card;
}

std::string loops_of(const Gpu& card) {
  std::string names;
  for (const Planned& planned : find_suite("tensor")->workload(card, {})) {
    if (planned.timer == Timer::cycles) names += planned.name + " ";
  }
  return names;
}

std::optional<double> floor_of(const char* key, const Gpu& card) {
  return find_metric(*find_suite("tensor"), key)
      ->floor.value()
      .value(machine_of(Fingerprint{card}));
}

}  // namespace

TEST_CASE("each card gets the loops that it has units for") {
  CHECK(loops_of(card_named("P100")).empty());
  CHECK(loops_of(card_named("T4")) == "fp16 int8 ");
  CHECK(loops_of(card_named("A100")) == "fp16 bf16 tf32 int8 fp64 ");
  CHECK(loops_of(card_named("3060")) == "fp16 bf16 tf32 int8 ");
  CHECK(loops_of(card_named("4090")) == "fp16 bf16 tf32 fp8 int8 ");
  CHECK(loops_of(card_named("B200")) == "fp16 bf16 tf32 int8 fp64 ");
  CHECK(loops_of(card_named("5090")) == "fp16 bf16 tf32 fp8 int8 ");
  for (const char* name : {"NVIDIA GeForce GTX 1660 SUPER", "NVIDIA T400 4GB", "Quadro T2000"})
    CHECK(loops_of(renamed(card_named("T4"), name)).empty());
}

TEST_CASE("the floor is closest on Hopper, and a virtual GPU has none") {
  CHECK(floor_of("fp16_per_clock", card_named("H100")) == 4096 * 0.92);
  CHECK(floor_of("fp16_per_clock", card_named("MIG")) == 2048 * 0.82);
  CHECK(floor_of("fp16_per_clock", card_named("4090")) == 512 * 0.82);
  CHECK(floor_of("int8_per_clock", card_named("4090")) == 2048 * 0.7);
  CHECK(floor_of("fp16_per_clock", renamed(card_named("H100"), "NVIDIA H20")) == 1024 * 0.82);
  CHECK_FALSE(floor_of("fp16_per_clock", renamed(card_named("A100"), "GRID A100-4C")));
}

TEST_CASE("on every card a product fits the memory, and is quick at a quarter of its peak") {
  const SuiteSpec& tensor = *find_suite("tensor");
  for (const Gpu& card : real_cards()) {
    for (const Planned& planned : tensor.workload(card, {})) {
      INFO(planned.name, " on ", card.name);
      const std::optional<Limit> limit =
          find_metric(tensor, planned.name)->bound.limit(machine_of(Fingerprint{card}));
      REQUIRE(limit.has_value());
      if (planned.timer == Timer::cycles) continue;
      CHECK(static_cast<double>(planned.work.at("operations")) / (limit.value().peak / 4 * 1e12) <
            0.25);
      CHECK(planned.work.at("side") * planned.work.at("side") * 32 < card.memory_bytes / 2);
    }
  }
}

TEST_CASE("on every card the burn's three slots fit the memory") {
  for (const Gpu& card : real_cards()) {
    const Params work = find_suite("burn")->workload(card, {}).front().work;
    const std::int64_t value_bytes = capability_of(card) < 70 ? 4 : 2;
    const std::int64_t slot =
        (work.at("rows") + work.at("columns")) * work.at("depth") * value_bytes;
    CHECK(3 * (slot + work.at("rows") * work.at("columns") * 4) < card.memory_bytes / 4);
  }
}

TEST_CASE("a burn of any length ends on time, fits the log, and prints at least once a minute") {
  for (const std::int64_t seconds : {1, 7, 60, 121, 301, 8 * 3600, 24 * 3600}) {
    const Workload windows =
        find_suite("burn")->workload(card_named("H100"), {{"seconds", std::to_string(seconds)}});
    std::int64_t end = 0, longest = 0;
    for (const Planned& window : windows) {
      longest = std::max(longest, window.at.at(kTimeAxis) - end);
      end = window.at.at(kTimeAxis);
    }
    CHECK(windows.front().at.at(kTimeAxis) == 1);
    CHECK(end == seconds);
    CHECK(longest <= 60);
    CHECK(windows.size() < 1500);
  }
}

TEST_CASE("options that make no workload are refused") {
  const auto plan = [](const char* suite, const char* card, const Options& options) {
    return find_suite(suite)->workload(card_named(card), options);
  };
  CHECK_THROWS_AS(plan("tensor", "A100", {{"kernel", "hopper"}}), UsageError);
  CHECK_THROWS_AS(plan("burn", "P100", {{"kernel", "vendor"}}), UsageError);
  CHECK_THROWS_AS(plan("burn", "H100", {{"kernel", "vendor"}, {"inject", "bit"}}), UsageError);
  CHECK_THROWS_AS(plan("burn", "H100", {{"seconds", "5,10"}}), UsageError);
}

TEST_CASE("a check times cuBLASLt only where our own kernels cannot stand for the card") {
  const auto products_in_check = [](const char* card) {
    std::string names;
    for (const Planned& planned :
         find_suite("tensor")->workload(card_named(card), {{"scope", "verdict"}})) {
      if (planned.timer == Timer::gpu) names += planned.name + " ";
    }
    return names;
  };
  CHECK(products_in_check("H100") == "gemm_fp16 gemm_bf16 gemm_fp8 ");
  CHECK(products_in_check("4090") == "gemm_fp16 gemm_bf16 ");
  CHECK(products_in_check("P100") == "vendor_fp64 ");
  CHECK(products_in_check("B200").find("vendor_bf16") != std::string::npos);
}

TEST_CASE("a check does the same work in each sample as a full run, and so stays canonical") {
  const Options brief{{"scope", "verdict"}};
  for (const char* name : {"global", "tensor"}) {
    const SuiteSpec& suite = *find_suite(name);
    CHECK(is_canonical(suite, brief));
    CHECK_FALSE(is_canonical(suite, {{"scope", "verdict"}, {"kernel", "volta"}}));
    for (const Gpu& card : real_cards()) {
      const Workload all = suite.workload(card, {});
      for (const Planned& one : suite.workload(card, brief)) {
        CHECK(std::ranges::any_of(all, [&one](const Planned& other) {
          return other.name == one.name && other.at == one.at && other.work == one.work;
        }));
      }
    }
  }
}
