// Rules that every suite's spec must keep, on the fingerprints of real cards.
#include <doctest/doctest.h>

#include <filesystem>
#include <set>

#include "kit/spec/registry.hpp"
#include "tests/suites/real_cards.hpp"

using namespace warpgauge;

TEST_CASE("every metric has a bound, or a reason for having none") {
  for (const SuiteSpec* suite : current_suites()) {
    std::set<std::string> keys;
    for (const MetricSpec& metric : suite->metrics) {
      INFO(suite->name, ".", metric.key);
      CHECK(keys.insert(metric.key).second);
      CHECK_FALSE(metric.bound.basis.empty());
      CHECK(static_cast<bool>(metric.bound.limit) == (metric.bound.side != Bound::Side::none));
      CHECK((!metric.tolerance_percent || metric.subject == Subject::gpu ||
             metric.subject == Subject::link));
    }
  }
}

TEST_CASE("every metric has a title of its own, which is not made of keys") {
  std::set<std::string> titles;
  for (const SuiteSpec* suite : current_suites()) {
    for (const MetricSpec& metric : suite->metrics) {
      INFO(suite->name, ".", metric.key);
      CHECK_FALSE(metric.title.empty());
      CHECK(metric.title.find('_') == std::string::npos);
      CHECK(titles.insert(metric.title).second);
    }
  }
}

TEST_CASE("every suite has its page") {
  for (const SuiteSpec* suite : current_suites()) {
    INFO(suite->name);
    CHECK(std::filesystem::exists(WARPGAUGE_SOURCE_DIR "/docs/suites/" + suite->name + ".md"));
  }
}

TEST_CASE("on every card, each series of a workload is distinct and fits the log") {
  for (const Gpu& card : real_cards()) {
    for (const SuiteSpec* suite : current_suites()) {
      INFO(suite->name, " on ", card.name);
      const Workload workload = suite->workload(card, {});
      std::set<std::string> labels;
      for (const Planned& planned : workload) {
        if (planned.count >= 1 && planned.count <= kMostSamples)
          labels.insert(label_of(planned.name, planned.at));
      }
      CHECK(labels.size() == workload.size());
    }
  }
}

TEST_CASE("a buffer is the largest power of two that fits, but never one that L2 could serve") {
  const auto bytes = [](std::int64_t memory_bytes, std::int64_t l2_bytes) {
    return uncached_bytes({.l2_bytes = l2_bytes, .memory_bytes = memory_bytes}, 4 * kGiB);
  };
  CHECK(bytes(80 * kGiB, 50 * kMiB) == 4 * kGiB);
  CHECK(bytes(4 * kGiB - 1, kMiB) == 512 * kMiB);
  CHECK(bytes(6 * kGiB, 96 * kMiB) == 2 * kGiB);
}

TEST_CASE("options are read in both spellings and held to their range") {
  const std::vector<OptionSpec> known{{.name = "size", .fallback = "8", .least = 1, .most = 64},
                                      {.name = "mode", .fallback = "a", .choices = {"a", "b"}}};
  const Options options = parse_options(known, {"--size", "1, 64", "--mode=b"});
  CHECK(integers_of(known[0], options) == Samples{1, 64});
  CHECK(integers_of(known[0], {}) == Samples{8});
  CHECK(choice_of(known[1], options) == "b");
  for (const char* word :
       {"--size", "--size=0", "--size=1,1", "--size=2,", "--mode=c", "--other=1", "size"}) {
    CHECK_THROWS_AS(parse_options(known, {word}), UsageError);
  }
}
