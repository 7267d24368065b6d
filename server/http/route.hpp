// The interface between the HTTP server and the API. It includes neither Beast nor a JSON library.
#pragma once

#include <exception>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace warpgauge::server {

struct Request {
  std::string bearer;  ///< From the Authorization header.
  std::string client;  ///< The network address that its limits are counted for.
  std::string body;
};

struct Reply {
  unsigned status = 200;
  std::string json;
  std::map<std::string, std::string> headers;
  /// Runs once the reply has been sent, or could not be. It must not block.
  std::function<void()> afterwards;
};

/// Its functions run on worker threads, and refuse a request by throwing.
struct Route {
  std::string_view method;
  std::string_view path;
  std::function<Reply(Request&)> answer;
  /// Set for the route that takes uploads: their large body is read only once this has returned.
  std::function<void(const Request&)> admit;
};

/// The reply for a Refusal. Any other exception is logged, and the client told to try again.
Reply reply_to(const std::exception_ptr& failure);

}  // namespace warpgauge::server
