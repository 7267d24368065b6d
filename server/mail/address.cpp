#include "server/mail/address.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace warpgauge::server {
namespace {

constexpr std::size_t kLongestAddressBytes = 254;

/// Whether `text` is words of letters, digits and these marks, with single dots between them.
bool is_dotted(std::string_view text, std::string_view marks) {
  const auto allowed = [marks](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '.' ||
           marks.find(letter) != std::string_view::npos;
  };
  return std::ranges::all_of(text, allowed) &&
         std::ranges::none_of(split(text, '.'), &std::string::empty);
}

}  // namespace

std::optional<Address> Address::parse(std::string_view text) {
  const std::string address = lowercase(trimmed(text));
  const std::size_t at = address.find('@');
  if (at == std::string::npos || address.size() > kLongestAddressBytes ||
      !is_dotted(address.substr(0, at), "!#$%&'*+-/=?^_`{|}~") ||
      !is_dotted(address.substr(at + 1), "-")) {
    return std::nullopt;
  }
  return Address{address};
}

}  // namespace warpgauge::server
