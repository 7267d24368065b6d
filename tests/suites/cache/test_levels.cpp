// Finding the levels in the curves of cards that were never measured here. Every curve is made up:
// its levels are near public figures for that card, and its slopes are straight lines.
#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "kit/program/random.hpp"
#include "suites/cache/chain.hpp"
#include "suites/cache/levels.hpp"
#include "suites/cache/workload.hpp"
#include "tests/suites/real_cards.hpp"

using namespace warpgauge;
using namespace warpgauge::cache_suite;

namespace {

constexpr double kK = 1024, kM = 1024 * 1024;

struct Corner {
  double bytes;
  double cycles;
};

struct Card {
  std::string name;
  double l2_bytes;
  /// In pairs: where each level starts and ends. The last level has no end.
  std::vector<Corner> corners;

  [[nodiscard]] bool has_far_l2() const { return corners.size() == 7; }

  [[nodiscard]] double cycles_at(double bytes) const {
    const auto next = std::ranges::upper_bound(corners, bytes, {}, &Corner::bytes);
    if (next == corners.end()) return corners.back().cycles;
    const Corner& last = *std::prev(next);
    return last.cycles +
           (next->cycles - last.cycles) * (bytes - last.bytes) / (next->bytes - last.bytes);
  }

  /// At the workload's footprints, each point off by up to `noise` of its value.
  [[nodiscard]] LatencyCurve curve(double noise = 0, std::uint64_t seed = 0) const {
    LatencyCurve made{.reported_l2_bytes = l2_bytes};
    const Device device{.sm_count = 10, .l2_bytes = static_cast<std::int64_t>(l2_bytes)};
    for (const Planned& planned : workload(device, {})) {
      if (planned.name != "chase") continue;
      const double error = noise * (2 * random_unit(seed, made.points.size()) - 1);
      made.points.push_back(
          {planned.at, cycles_at(param(planned.at, "footprint_bytes")) * (1 + error)});
    }
    return made;
  }
};

// clang-format off
const std::vector<Card> kCards{
  {"GTX 1060", 1.5 * kM, {{0, 82}, {24 * kK, 82}, {40 * kK, 216}, {1.3 * kM, 216}, {2.2 * kM, 440}}},
  {"GTX 1650",   1 * kM, {{0, 32}, {56 * kK, 32}, {96 * kK, 188}, {0.8 * kM, 188}, {1.5 * kM, 430}}},
  {"T4",         4 * kM, {{0, 32}, {56 * kK, 32}, {96 * kK, 188}, {3.2 * kM, 188}, {5.5 * kM, 430}}},
  {"RTX 4090",  72 * kM, {{0, 35}, {96 * kK, 35}, {140 * kK, 275}, {68 * kM, 275}, {95 * kM, 600}}},
  {"A100",      40 * kM, {{0, 36}, {160 * kK, 36}, {220 * kK, 210}, {18 * kM, 210}, {27 * kM, 420},
                          {38 * kM, 420}, {52 * kM, 570}}},
  {"B200",   126.5 * kM, {{0, 39}, {216 * kK, 39}, {330 * kK, 300}, {56 * kM, 300}, {76 * kM, 570},
                          {118 * kM, 570}, {150 * kM, 820}}}};
// clang-format on

/// The level has the cycles of this corner, and its size lies near the corner that ends it.
void check_level(const Card& card, std::size_t corner, const Point& level, double size_bytes) {
  CHECK(level.value == doctest::Approx(card.corners[corner].cycles).epsilon(0.03));
  CHECK(size_bytes >= 0.85 * card.corners[corner + 1].bytes);
  CHECK(size_bytes <= 1.25 * card.corners[corner + 1].bytes);
}

void check_levels(const Card& card, const LatencyCurve& curve) {
  check_level(card, 0, l1_level(curve), l1_size_bytes(curve));
  check_level(card, 2, l2_level(curve), l2_size_bytes(curve));
  CHECK(dram_level(curve).value == doctest::Approx(card.corners.back().cycles).epsilon(0.03));
  if (card.has_far_l2()) {
    check_level(card, 4, far_l2_level(curve), far_l2_size_bytes(curve));
  } else {
    CHECK_THROWS_AS(far_l2_level(curve), NoValue);
    CHECK_THROWS_AS(far_l2_size_bytes(curve), NoValue);
  }
}

}  // namespace

TEST_CASE("each card's levels are found through 2% of noise, and a far L2 only where it has one") {
  for (const Card& card : kCards) {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      INFO(card.name, ", seed ", seed);
      check_levels(card, card.curve(0.02, seed));
    }
  }
}

TEST_CASE("one point that was disturbed changes no latency, wherever it lies") {
  for (const Card& card : kCards) {
    for (std::size_t point = 0; point < card.curve().points.size(); ++point) {
      INFO(card.name, ", point ", point);
      LatencyCurve curve = card.curve();
      curve.points[point].value *= 3;
      CHECK(l1_level(curve).value == card.corners[0].cycles);
      CHECK(l2_level(curve).value == card.corners[2].cycles);
      CHECK(dram_level(curve).value == card.corners.back().cycles);
      CHECK(l1_size_bytes(curve) >= 0.8 * card.corners[1].bytes);
      CHECK(l2_size_bytes(curve) >= 0.8 * card.corners[3].bytes);
    }
  }
}

TEST_CASE("a slow rise through the upper half of L2 is no far L2") {
  const Card card{
      "", 6 * kM, {{0, 29}, {112 * kK, 29}, {200 * kK, 214}, {2.5 * kM, 214}, {9 * kM, 430}}};
  CHECK_THROWS_AS(far_l2_level(card.curve()), NoValue);
}

TEST_CASE("where loads are not cached in L1, its figures are skipped and the others stay") {
  const LatencyCurve curve = Card{"", 2 * kM, {{0, 220}, {1.8 * kM, 220}, {3 * kM, 420}}}.curve();
  CHECK_THROWS_AS(l1_level(curve), NoValue);
  CHECK_THROWS_AS(l1_size_bytes(curve), NoValue);
  CHECK(l2_level(curve).value == 220);
  CHECK(dram_level(curve).value == 420);
}

TEST_CASE("a curve without a step past L2, or one that still rises there, shows no DRAM") {
  for (const double last_cycles : {210, 2000}) {
    const Card card{
        "",
        4 * kM,
        {{0, 32}, {56 * kK, 32}, {96 * kK, 200}, {4 * kM, 200}, {20 * kM, last_cycles}}};
    CHECK_THROWS_AS(dram_level(card.curve()), NoValue);
    CHECK_THROWS_AS(l2_size_bytes(card.curve()), NoValue);
  }
}

TEST_CASE("an empty curve shows nothing") {
  for (const auto find : {l1_level, l2_level, far_l2_level, dram_level})
    CHECK_THROWS_AS(find({}), NoValue);
}

TEST_CASE("a chain visits every link once, in no regular order, and then starts again") {
  for (const std::uint32_t links : {128U, 160U, 1024U, 1025U, 30000U}) {
    const Chain chain{links, kSeed};
    std::set<std::uint32_t> visited, strides;
    for (std::uint32_t step = 0; step < links; ++step) {
      visited.insert(chain.link_at(step));
      strides.insert((chain.link_at(step + 1) + links - chain.link_at(step)) % links);
    }
    CHECK(visited.size() == links);
    CHECK(*visited.rbegin() == links - 1);
    CHECK(strides.size() > links / 2);  // A truly random order has 63% as many strides as links.
    CHECK(chain.link_at(links) == chain.link_at(0));
  }
}

TEST_CASE("on every card, L2 is read at about a third of its size, and the sweep fits memory") {
  for (const Gpu& card : real_cards()) {
    INFO(card.name);
    const Workload planned = workload(card, {});
    const Params& work = planned.back().work;
    CHECK(work.at("footprint_bytes") <= card.l2_bytes / 3);
    CHECK(work.at("footprint_bytes") >= card.l2_bytes * 3 / 10);
    CHECK(work.at("warps_per_sm") >= 8);
    CHECK(work.at("warps_per_sm") <= kMostWarps);
    for (const Planned& chase : planned) {
      if (chase.name != "chase") continue;
      CHECK(chase.at.at("footprint_bytes") % kLineBytes == 0);
      CHECK(chase.at.at("footprint_bytes") <= 512 * kMiB);
    }
  }
}
