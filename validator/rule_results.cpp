#include <cmath>
#include <nlohmann/json.hpp>

#include "validator/rules.hpp"

namespace warpgauge {
namespace {

/// Arm and x86 may round a chain of operations differently.
constexpr double kRelativeTolerance = 1e-9;

bool same_value(const Json& derived, const Json& claimed) {
  if (derived.is_number_float() && claimed.is_number()) {
    const double expected = derived.get<double>();
    return std::abs(claimed.get<double>() - expected) <= kRelativeTolerance * std::abs(expected);
  }
  return derived == claimed && !claimed.is_number_float();
}

/// An absent field equals null, so that a file does not become wrong when a new field is added.
void compare(const Json& derived, const Json& claimed, const std::string& place,
             Findings& findings) {
  const auto inside = [&place](const std::string& key) {
    return place.empty() ? key : place + "." + key;
  };
  if (derived.is_object() && claimed.is_object()) {
    for (const auto& [key, value] : derived.items()) {
      if (claimed.contains(key)) {
        compare(value, claimed[key], inside(key), findings);
      } else if (!value.is_null()) {
        findings.push_back(
            {Code::not_derived, inside(key), excerpt(value) + " from the log", "nothing"});
      }
    }
    for (const auto& [key, value] : claimed.items()) {
      if (!derived.contains(key) && !value.is_null()) {
        findings.push_back(
            {Code::not_derived, inside(key), "nothing, as in the log", excerpt(value)});
      }
    }
  } else if (derived.is_array() && claimed.is_array() && derived.size() == claimed.size()) {
    for (std::size_t index = 0; index < derived.size(); ++index) {
      compare(derived[index], claimed[index], inside(std::to_string(index)), findings);
    }
  } else if (!same_value(derived, claimed)) {
    findings.push_back(
        {Code::not_derived, place, excerpt(derived) + " from the log", excerpt(claimed)});
  }
}

}  // namespace

void validate_same_results(const Json& derived, const Json& claimed, Findings& findings) {
  compare(derived, claimed, "", findings);
}

}  // namespace warpgauge
