#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpgauge::server {

/// An IPv6 address, or an IPv4 one in its mapped form, so that each host has one spelling.
class IpAddress {
 public:
  static std::optional<IpAddress> parse(std::string_view text);

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool is_loopback() const;
  /// What rate limits are counted for: an IPv4 address, or the /64 that one IPv6 customer is given.
  [[nodiscard]] std::string limit_key() const;

  bool operator==(const IpAddress&) const = default;

 private:
  [[nodiscard]] bool is_v4() const;

  std::array<std::uint8_t, 16> bytes_{};
};

struct Endpoint {
  IpAddress address;
  std::uint16_t port = 0;
};

/// From 127.0.0.1:8080, [::1]:8080 or localhost:8080.
std::optional<Endpoint> parse_endpoint(std::string_view text);

std::string url_of(const Endpoint& endpoint);

}  // namespace warpgauge::server
