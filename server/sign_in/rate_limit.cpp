#include "server/sign_in/rate_limit.hpp"

#include <fmt/core.h>

#include "server/clock.hpp"
#include "server/refusal.hpp"

namespace warpgauge::server {
namespace {

constexpr std::int64_t kPerMemberAndDay = 5;

}  // namespace

Allowance member_allowance(std::string kind, std::string member) {
  return {std::move(kind), std::move(member), "an email address", kPerMemberAndDay};
}

Allowance client_allowance(std::string kind, const Store& store, const Caller& caller) {
  return {std::move(kind), store.digest("client", caller.network_address), "a network address",
          caller.per_day};
}

void require_left(Transaction& transaction, const Allowance& allowance) {
  // The use that has to be a day old before there is room for another.
  const std::optional<UnixTime> blocking = transaction.number(
      "SELECT at FROM spent WHERE kind = ? AND subject = ? AND at > ? "
      "ORDER BY at DESC LIMIT 1 OFFSET ?",
      allowance.kind, allowance.subject, now() - kDaySeconds, allowance.per_day - 1);
  if (!blocking) return;
  const UnixTime free_at = *blocking + kDaySeconds;
  Refusal refusal{
      Problem::rate_limited,
      fmt::format("the limit for {} is {} {} a day; try again after {}", allowance.whose,
                  allowance.per_day, allowance.kind, time_text(free_at))};
  refusal.retry_after_s = free_at - now();
  throw std::move(refusal);
}

void spend(Transaction& transaction, const Allowance& allowance) {
  require_left(transaction, allowance);
  transaction.run("DELETE FROM spent WHERE at <= ?", now() - kDaySeconds);
  transaction.run("INSERT INTO spent VALUES (?, ?, ?)", allowance.kind, allowance.subject, now());
}

}  // namespace warpgauge::server
