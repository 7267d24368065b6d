#include "support/email.hpp"
#include "support/text.hpp"
#include "validator/rules.hpp"

namespace warpgauge {
namespace {

constexpr std::size_t kLongestNameBytes = 100;
constexpr std::size_t kLongestPlatformBytes = 200;
constexpr std::size_t kLongestHandle = 39;

void validate_text(const std::optional<std::string>& text, const char* place,
                   std::size_t most_bytes, Findings& findings) {
  if (!text) return;
  if (trimmed(*text).empty() || text->size() > most_bytes || printable(*text) != *text) {
    findings.push_back(
        {Code::bad_credit, place,
         "one line of 1 to " + std::to_string(most_bytes) + " bytes without control characters",
         '"' + *text + '"'});
  } else if (holds_email_address(*text)) {
    findings.push_back({Code::bad_credit, place, "text that may be published", "an email address"});
  }
}

bool is_github_handle(const std::string& handle) {
  return !handle.empty() && handle.size() <= kLongestHandle &&
         slugified(handle) == lowercase(handle);
}

}  // namespace

void validate_credit(const Credit& credit, Findings& findings) {
  validate_text(credit.name, "submitter.name", kLongestNameBytes, findings);
  validate_text(credit.platform, "platform", kLongestPlatformBytes, findings);
  if (credit.github && !is_github_handle(*credit.github)) {
    findings.push_back(
        {Code::bad_credit, "submitter.github",
         "a GitHub handle: up to 39 letters, digits and single inner hyphens, with no @",
         holds_email_address(*credit.github) ? "an email address" : '"' + *credit.github + '"'});
  }
}

}  // namespace warpgauge
