#include "server/members/cells.hpp"

#include <unicode/normalizer2.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "support/error.hpp"
#include "support/text.hpp"

namespace warpgauge::server {
namespace {

// A spreadsheet saves booleans in the language of its user.
constexpr std::string_view kTrue[] = {"true", "yes",  "y",    "t",         "1",         "wahr",
                                      "vrai", "vero", "waar", "verdadero", "verdadeiro"};
constexpr std::string_view kFalse[] = {"false",  "no",   "n",     "f",     "0",
                                       "falsch", "faux", "falso", "onwaar"};
constexpr std::string_view kNothing[] = {"null", "none", "n-a", "na", "nan"};

// A status column has one of these as a word of its name,
constexpr std::string_view kStatusWords[] = {
    "plan", "plans", "type",  "tier", "tiers", "level", "active", "inactive", "pay",   "paid",
    "free", "comp",  "trial", "end",  "ends",  "ended", "until",  "valid",    "unpaid"};
// or one of these anywhere in it,
constexpr std::string_view kStatusStems[] = {
    "status",   "cancel",     "expir",       "payment",  "paying", "charge",
    "billing",  "pledge",     "premium",     "renew",    "lapsed", "churn",
    "refund",   "comped",     "unsubscribe", "isactive", "ispaid", "plantype",
    "usertype", "membertype", "accounttype", "planname"};
// or is named by one of these, alone or with one of kStateEndings.
constexpr std::string_view kSubscriptions[] = {"subscription", "subscriber", "subscribed",
                                               "membership"};
constexpr std::string_view kStateEndings[] = {"", "s", "state", "type", "plan", "tier", "active"};

/// In lower case, with one spelling for each letter, and without a final full stop.
std::string case_folded(const std::string& text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* const normalizer = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (normalizer == nullptr) throw Error{"the ICU library lacks its data; reinstall it"};
  std::string folded;
  normalizer->normalize(icu::UnicodeString::fromUTF8(text), status).toUTF8String(folded);
  if (folded.ends_with('.')) folded.pop_back();
  return folded;
}

/// In lower case, without spaces and ASCII punctuation.
std::string letters_of(const std::string& name) {
  std::string letters = case_folded(name);
  std::erase_if(letters, [](unsigned char byte) { return byte < 0x80 && std::isalnum(byte) == 0; });
  return letters;
}

/// "isPaid_user" has the words "is", "paid" and "user".
std::vector<std::string> words_of(const std::string& name) {
  std::string spaced;
  for (const char letter : name) {
    const bool after_lower_case = !spaced.empty() && spaced.back() >= 'a' && spaced.back() <= 'z';
    if (after_lower_case && letter >= 'A' && letter <= 'Z') spaced += ' ';
    spaced += letter;
  }
  return split(slugified(spaced), '-');
}

std::optional<double> number_in(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  double number = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), number);
  if (error != std::errc{} || end != cell.data() + cell.size()) return std::nullopt;
  return number;
}

}  // namespace

bool is_one_of(Words words, const std::string& cell) {
  return std::ranges::find(words, slugified(cell)) != words.end();
}

bool is_blank(const std::string& cell) {
  return cell.empty() || cell == "-" || is_one_of(kNothing, cell);
}

std::optional<bool> boolean_in(const std::string& cell) {
  if (is_one_of(kTrue, cell)) return true;
  return is_one_of(kFalse, cell) ? std::optional{false} : std::nullopt;
}

bool is_same_value(const std::string& a, const std::string& b) {
  if (is_blank(a) || is_blank(b)) return is_blank(a) && is_blank(b);
  if (number_in(a) && number_in(b)) return number_in(a) == number_in(b);
  return case_folded(a) == case_folded(b) || (boolean_in(a) && boolean_in(a) == boolean_in(b));
}

bool is_same_column(const std::string& a, const std::string& b) {
  return letters_of(a) == letters_of(b);
}

bool is_status_column(const std::string& name) {
  const std::string letters = letters_of(name);
  const auto is_status_word = [](const std::string& word) { return is_one_of(kStatusWords, word); };
  const auto is_in_name = [&](std::string_view stem) {
    return letters.find(stem) != std::string::npos;
  };
  const auto names_a_state = [&](std::string_view start) {
    return letters.starts_with(start) && is_one_of(kStateEndings, letters.substr(start.size()));
  };
  return std::ranges::any_of(words_of(name), is_status_word) ||
         std::ranges::any_of(kStatusStems, is_in_name) ||
         std::ranges::any_of(kSubscriptions, names_a_state);
}

std::string quoted_cell(const std::string& cell) {
  constexpr std::int32_t kLongestLetters = 40;
  if (cell.find('@') != std::string::npos) return "an address";
  std::string start;
  icu::UnicodeString::fromUTF8(cell).tempSubString(0, kLongestLetters).toUTF8String(start);
  return '"' + printable(start) + '"';
}

}  // namespace warpgauge::server
