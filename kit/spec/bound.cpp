#include "kit/spec/bound.hpp"

namespace warpgauge {
namespace {

Bound fixed(Bound::Side side, double peak, double impossible, std::string basis) {
  return {side, std::move(basis), [=](const Machine&) {
            return Limit{peak, impossible, /*nominal=*/true};
          }};
}

}  // namespace

Bound unbounded(std::string reason) {
  return {.basis = std::move(reason)};
}

Bound share_of(std::optional<Limit> Limits::*resource, double factor, std::string basis) {
  return {Bound::Side::ceiling, std::move(basis), [=](const Machine& machine) {
            const std::optional<Limit>& limit = machine.limits.*resource;
            return limit ? std::optional{limit->scaled(factor)} : std::nullopt;
          }};
}

std::optional<double> peak_of(const Bound& bound, const Machine& machine) {
  if (bound.side != Bound::Side::ceiling) return std::nullopt;
  const std::optional<Limit> limit = bound.limit(machine);
  return limit && !limit->nominal ? std::optional{limit->peak} : std::nullopt;
}

Floor percent_of_peak(double percent, const Bound& bound) {
  return {bound.basis, [=](const Machine& machine) {
            const std::optional<double> peak = peak_of(bound, machine);
            return peak ? std::optional{*peak * percent / 100} : std::nullopt;
          }};
}

Bound at_most(double peak, double impossible, std::string basis) {
  return fixed(Bound::Side::ceiling, peak, impossible, std::move(basis));
}

Bound at_least(double peak, double impossible, std::string basis) {
  return fixed(Bound::Side::floor, peak, impossible, std::move(basis));
}

}  // namespace warpgauge
