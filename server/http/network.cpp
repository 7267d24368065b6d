#include "server/http/network.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <limits>

#include "support/text.hpp"

namespace warpgauge::server {
namespace {

constexpr std::array<std::uint8_t, 12> kMappedPrefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr std::size_t kSubscriberBytes = 8;

}  // namespace

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
  // A link-local address comes with its interface after a percent sign.
  const std::string spelled{trimmed(text.substr(0, text.find('%')))};
  IpAddress address;
  if (::inet_pton(AF_INET6, spelled.c_str(), address.bytes_.data()) == 1) return address;
  std::uint8_t* const v4 = std::ranges::copy(kMappedPrefix, address.bytes_.data()).out;
  if (::inet_pton(AF_INET, spelled.c_str(), v4) == 1) return address;
  return std::nullopt;
}

bool IpAddress::is_v4() const {
  return std::equal(kMappedPrefix.begin(), kMappedPrefix.end(), bytes_.begin());
}

std::string IpAddress::text() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return is_v4() ? ::inet_ntop(AF_INET, &bytes_[kMappedPrefix.size()], text.data(), text.size())
                 : ::inet_ntop(AF_INET6, bytes_.data(), text.data(), text.size());
}

bool IpAddress::is_loopback() const {
  return is_v4() ? bytes_[kMappedPrefix.size()] == IN_LOOPBACKNET : *this == parse("::1");
}

std::string IpAddress::limit_key() const {
  IpAddress network = *this;
  if (!is_v4()) std::fill(network.bytes_.begin() + kSubscriberBytes, network.bytes_.end(), 0);
  return network.text();
}

std::optional<Endpoint> parse_endpoint(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::optional<IpAddress> address =
      IpAddress::parse(host == "localhost" ? "127.0.0.1" : host);
  const std::optional<std::int64_t> port = parse_integer(text.substr(colon + 1));
  if (!address || !port || *port < 0 || *port > std::numeric_limits<std::uint16_t>::max()) {
    return std::nullopt;
  }
  return Endpoint{*address, static_cast<std::uint16_t>(*port)};
}

std::string url_of(const Endpoint& endpoint) {
  const std::string host = endpoint.address.text();
  const bool needs_brackets = host.find(':') != std::string::npos;
  return "http://" + (needs_brackets ? "[" + host + "]" : host) + ":" +
         std::to_string(endpoint.port);
}

}  // namespace warpgauge::server
