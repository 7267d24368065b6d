#include "validator/failures.hpp"

#include <array>

#include "kit/spec/registry.hpp"
#include "support/text.hpp"

namespace warpgauge {
namespace {

/// Words from each message with which a suite of release 1 reported such a failure.
constexpr auto kReleaseOneReasons = std::to_array<std::pair<std::string_view, Failure>>({
    {" words wrong", Failure::wrong_answer},
    {" kernel left element ", Failure::wrong_answer},
    {" gave the checksum ", Failure::wrong_answer},
    {" pixels in bin ", Failure::wrong_answer},
    {" read wrong values ", Failure::wrong_answer},
    {" gave a wrong sum", Failure::wrong_answer},
    {" threads at work", Failure::wrong_answer},
    {" no finite acceleration", Failure::wrong_answer},
    {" got the acceleration of body ", Failure::wrong_answer},
    {"uncorrectable", Failure::hardware_error},
});

Failure failure_told_by(const std::string& reason) {
  const std::string lower = lowercase(reason);
  for (const auto& [words, failure] : kReleaseOneReasons) {
    if (lower.find(words) != std::string::npos) return failure;
  }
  return Failure::other;
}

}  // namespace

std::optional<Failure> gpu_failure_of(const std::string& name, const SuiteResult& suite) {
  if (suite.status != Status::failed) return std::nullopt;
  const std::string reason = suite.reason.value_or("");
  // The reason for a wrong answer starts with the name of the variant.
  const SuiteSpec* const spec = find_suite(name, suite.revision);
  const MetricSpec* const variant = spec ? find_metric(*spec, split(reason, ' ').front()) : nullptr;
  if (variant != nullptr && variant->subject == Subject::cpu) return Failure::other;
  return suite.failure ? suite.failure : failure_told_by(reason);
}

bool has_wrong_output(const std::string& name, const SuiteResult& suite) {
  return !suite.faults.empty() || gpu_failure_of(name, suite) == Failure::wrong_answer;
}

}  // namespace warpgauge
