#include "kit/program/session.hpp"

#include <algorithm>
#include <iterator>

#include "schema/log_writer.hpp"

namespace warpgauge {

Session::Session(const SuiteSpec& spec, std::optional<Device> device, Options options,
                 std::ostream& out)
    : device_(std::move(device)),
      options_(std::move(options)),
      workload_(spec.workload(device_, options_)),
      out_(out) {}

void Session::shorten_to_trial() {
  is_trial_ = true;
  for (Planned& planned : workload_) {
    if (planned.timer != Timer::none) planned.count = 1;
  }
}

Workload Session::planned(std::string_view name) const {
  Workload named;
  std::ranges::copy_if(workload_, std::back_inserter(named),
                       [name](const Planned& series) { return series.name == name; });
  return named;
}

void Session::log(const Planned& planned, Samples samples, Params seen) {
  out_ << log_line(Series{planned.name, planned.at, planned.work, std::move(seen),
                          kind_of(planned.timer), std::move(samples)})
       << std::flush;
}

void Session::skip(std::string name, std::string reason) {
  out_ << log_line(Skip{std::move(name), std::move(reason)}) << std::flush;
}

void Session::fault(const Fault& fault) {
  if (faults_++ < kMostFaults) out_ << log_line(fault) << std::flush;
}

}  // namespace warpgauge
