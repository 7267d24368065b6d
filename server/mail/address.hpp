#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

namespace warpgauge::server {

/// An email address in lower case, of characters that are safe in a mail header and an envelope.
class Address {
 public:
  /// Empty unless `text`, without the spaces around it, is one ASCII address.
  static std::optional<Address> parse(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::string domain() const { return text_.substr(text_.find('@') + 1); }

  auto operator<=>(const Address&) const = default;

 private:
  explicit Address(std::string text) : text_(std::move(text)) {}

  std::string text_;
};

}  // namespace warpgauge::server
