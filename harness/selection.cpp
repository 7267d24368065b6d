#include "harness/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kit/spec/registry.hpp"
#include "support/text.hpp"
#include "support/time.hpp"

namespace warpgauge {

namespace {

std::vector<const SuiteSpec*> runnable_suites() {
  std::vector<const SuiteSpec*> suites = current_suites();
  std::ranges::copy(current_suites(RunKind::machine), std::back_inserter(suites));
  return suites;
}

std::vector<const SuiteSpec*> suites_named(std::string_view choice) {
  const auto is_named = [](const SuiteSpec* suite, const std::string& word) {
    if (word == suite->group) return suite->in_default_run || suite->kind == RunKind::machine;
    return word == suite->name || (word == "all" && suite->in_default_run);
  };
  const std::vector<std::string> words = split(lowercase(choice), ',');
  std::vector<const SuiteSpec*> suites = runnable_suites();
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

const OptionSpec& seconds_option_of(const SuiteSpec& suite) {
  return *std::ranges::find(suite.options, suite.endurance.value().seconds_option,
                            &OptionSpec::name);
}

}  // namespace

std::vector<SuiteChoice> select_suites(std::string_view choice,
                                       const std::vector<std::string>& words) {
  std::vector<SuiteChoice> suites;
  for (const SuiteSpec* spec : suites_named(choice)) suites.push_back({spec});
  if (words.empty()) return suites;
  if (suites.size() != 1) {
    throw UsageError{"'" + words.front() +
                     "' can only be an option of one suite; name that suite with --suite"};
  }
  suites.front().options = parse_options(suites.front().spec->options, words);
  return suites;
}

std::vector<SuiteChoice> suites_for_check(RunKind kind) {
  std::vector<SuiteChoice> suites;
  for (const SuiteSpec* spec : current_suites(kind)) {
    if (!spec->in_check) continue;
    SuiteChoice& suite = suites.emplace_back(SuiteChoice{spec});
    if (std::ranges::count(spec->options, kScopeOption.name, &OptionSpec::name) > 0)
      suite.options[kScopeOption.name] = kVerdictScope;
  }
  return suites;
}

void add_burn(std::vector<SuiteChoice>& suites, std::string_view duration) {
  for (const SuiteSpec* spec : current_suites()) {
    if (!spec->endurance) continue;
    const OptionSpec& option = seconds_option_of(*spec);
    const std::optional<std::int64_t> seconds = parse_duration_s(duration);
    if (!seconds || *seconds < option.least || *seconds > option.most) {
      throw UsageError{
          fmt::format("--burn takes a time from {} s to {} h, such as 90s, 10m or 1h30m; not '{}'",
                      option.least, option.most / 3600, duration)};
    }
    auto chosen = std::ranges::find(suites, spec, &SuiteChoice::spec);
    if (chosen == suites.end()) chosen = suites.insert(chosen, {spec});
    chosen->options[option.name] = std::to_string(*seconds);
  }
}

std::int64_t duration_of(const SuiteChoice& suite) {
  return integers_of(seconds_option_of(*suite.spec), suite.options).front();
}

std::string suites_help() {
  std::string text = "Suites, with their groups and options:";
  for (const SuiteSpec* suite : runnable_suites()) {
    text += fmt::format(
        "\n  {:<15}{:<12}{}", suite->name,
        suite->in_default_run || suite->kind == RunKind::machine ? suite->group : "on request",
        suite->summary);
    for (const OptionSpec& option : suite->options) {
      text +=
          fmt::format("\n    --{:<23}{} (default {})", option.name, option.help, option.fallback);
    }
  }
  return text;
}

}  // namespace warpgauge
