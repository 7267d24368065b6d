#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "server/http/network.hpp"
#include "server/http/route.hpp"

namespace warpgauge::server {

struct HttpOptions {
  Endpoint listen;
  /// The only address from which the X-Forwarded-For header is trusted.
  std::optional<IpAddress> trusted_proxy;
  /// Refuses whatever has come through a proxy.
  bool local_only = false;
  std::size_t most_connections = 0;
  /// The time allowed to receive a request, or to send a reply. An upload gets 12 times as much.
  std::chrono::seconds timeout{};
};

/// Serves one request on each connection until SIGTERM or SIGINT, and then finishes the requests
/// that have begun. `ready` is given the endpoint once it listens. Throws Error if it cannot.
void serve_http(const HttpOptions& options, const std::vector<Route>& routes,
                const std::function<void(const Endpoint&)>& ready);

}  // namespace warpgauge::server
