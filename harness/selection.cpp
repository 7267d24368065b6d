#include "harness/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kit/spec/registry.hpp"
#include "support/text.hpp"

namespace warpgauge {

std::vector<const SuiteSpec*> select_suites(std::string_view choice) {
  const auto is_named = [](const SuiteSpec* suite, const std::string& word) {
    return word == suite->name ||
           (suite->in_default_run && (word == "all" || word == suite->group));
  };
  const std::vector<std::string> words = split(lowercase(choice), ',');
  std::vector<const SuiteSpec*> suites = current_suites();
  for (const std::string& word : words) {
    if (std::ranges::none_of(suites,
                             [&](const SuiteSpec* suite) { return is_named(suite, word); })) {
      throw UsageError{"there is no suite or group '" + word + "'\n" + suites_help()};
    }
  }
  std::erase_if(suites, [&](const SuiteSpec* suite) {
    return std::ranges::none_of(words,
                                [&](const std::string& word) { return is_named(suite, word); });
  });
  return suites;
}

Options select_options(const std::vector<const SuiteSpec*>& suites,
                       const std::vector<std::string>& words) {
  if (words.empty()) return {};
  if (suites.size() != 1) {
    throw UsageError{"'" + words.front() +
                     "' can only be an option of one suite; name that suite with --suite"};
  }
  return parse_options(suites.front()->options, words);
}

std::string suites_help() {
  std::string text = "Suites, with their groups and options:";
  for (const SuiteSpec* suite : current_suites()) {
    text += fmt::format("\n  {:<15}{:<12}{}", suite->name, suite->group, suite->summary);
    for (const OptionSpec& option : suite->options) {
      text +=
          fmt::format("\n    --{:<23}{} (default {})", option.name, option.help, option.fallback);
    }
  }
  return text;
}

}  // namespace warpgauge
