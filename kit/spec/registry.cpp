#include "kit/spec/registry.hpp"

#include <algorithm>

// Written by suites/CMakeLists.txt from its list: WARPGAUGE_SUITES(X) is X(global) X(memcpy) ...
#include "suite_list.hpp"

namespace warpgauge {

// A suite's spec.cpp defines NAME_suite::revisions(): every revision there has been, oldest first.
#define WARPGAUGE_DECLARE(name)         \
  namespace name##_suite {              \
    std::vector<SuiteSpec> revisions(); \
  }
WARPGAUGE_SUITES(WARPGAUGE_DECLARE)

namespace {

#define WARPGAUGE_REVISIONS(name) name##_suite::revisions(),

const std::vector<std::vector<SuiteSpec>>& all_suites() {
  static const std::vector<std::vector<SuiteSpec>> suites{WARPGAUGE_SUITES(WARPGAUGE_REVISIONS)};
  return suites;
}

}  // namespace

const std::vector<const SuiteSpec*>& current_suites() {
  static const std::vector<const SuiteSpec*> current = [] {
    std::vector<const SuiteSpec*> newest;
    for (const std::vector<SuiteSpec>& revisions : all_suites())
      newest.push_back(&revisions.back());
    return newest;
  }();
  return current;
}

const SuiteSpec* find_suite(std::string_view name, std::int64_t revision) {
  for (const std::vector<SuiteSpec>& revisions : all_suites()) {
    for (const SuiteSpec& suite : revisions) {
      if (suite.name == name && suite.revision == revision) return &suite;
    }
  }
  return nullptr;
}

const SuiteSpec* find_suite(std::string_view name) {
  const auto found = std::ranges::find(current_suites(), name, &SuiteSpec::name);
  return found == current_suites().end() ? nullptr : *found;
}

}  // namespace warpgauge
