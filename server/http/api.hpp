#pragma once

#include <cstdint>
#include <vector>

#include "server/http/route.hpp"
#include "server/mail/queue.hpp"
#include "server/members/members.hpp"
#include "server/submissions/published.hpp"

namespace warpgauge::server {

struct Api {
  Store& store;
  PublishedRuns& published;
  MailQueue& mail;
  Address from;
  Admission admission = Admission::members;
  std::int64_t client_limit_per_day = 0;
};

/// The routes of openapi.yaml. They refer to `api`.
std::vector<Route> routes_of(const Api& api);

}  // namespace warpgauge::server
