#include "kit/spec/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/text.hpp"

namespace warpgauge {
namespace {

const std::string& text_of(const OptionSpec& option, const Options& options) {
  const auto given = options.find(option.name);
  return given == options.end() ? option.fallback : given->second;
}

const OptionSpec& require_known(const std::vector<OptionSpec>& known, const std::string& name) {
  const auto option = std::ranges::find(known, name, &OptionSpec::name);
  if (option != known.end()) return *option;
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const OptionSpec& other : known) names.push_back("--" + other.name);
  throw UsageError{fmt::format("the suite has no option --{}; it takes {}", name,
                               names.empty() ? "none" : joined(names, ", "))};
}

}  // namespace

Options parse_options(const std::vector<OptionSpec>& known, const std::vector<std::string>& words) {
  Options options;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with("--")) {
      throw UsageError{
          fmt::format("expected a suite's option, as --name value; found '{}'", *word)};
    }
    const std::size_t equals = word->find('=');
    const std::string name = word->substr(0, equals).substr(2);
    require_known(known, name);
    if (equals == std::string::npos && ++word == words.end()) {
      throw UsageError{fmt::format("--{} needs a value", name)};
    }
    if (!options.emplace(name, equals == std::string::npos ? *word : word->substr(equals + 1))
             .second) {
      throw UsageError{fmt::format("--{} is given twice; list its values with commas", name)};
    }
  }
  require_valid(known, options);
  return options;
}

void require_valid(const std::vector<OptionSpec>& known, const Options& options) {
  for (const auto& [name, text] : options) {
    const OptionSpec& option = require_known(known, name);
    if (option.choices.empty()) {
      integers_of(option, options);
    } else {
      choice_of(option, options);
    }
  }
}

std::vector<std::int64_t> integers_of(const OptionSpec& option, const Options& options) {
  std::vector<std::int64_t> values;
  for (const std::string& piece : split(text_of(option, options), ',')) {
    const std::optional<std::int64_t> value = parse_integer(piece);
    if (!value || *value < option.least || *value > option.most) {
      throw UsageError{fmt::format("--{} takes integers from {} to {}, not '{}'", option.name,
                                   option.least, option.most, piece)};
    }
    if (std::ranges::count(values, *value) != 0) {
      throw UsageError{fmt::format("--{} lists {} twice", option.name, *value)};
    }
    values.push_back(*value);
  }
  return values;
}

std::string choice_of(const OptionSpec& option, const Options& options) {
  const std::string& text = text_of(option, options);
  if (std::ranges::count(option.choices, text) == 0) {
    throw UsageError{fmt::format("--{} takes one of {}, not '{}'", option.name,
                                 joined(option.choices, ", "), text)};
  }
  return text;
}

}  // namespace warpgauge
