// Stands in for ../tracer.cpp where the toolkit lacks CUPTI's headers.
#include "suites/green-context/tracer.hpp"

#include "kit/program/failures.hpp"

namespace warpgauge::green_context_suite {

Tracer::Tracer(const std::vector<std::string>&, clockid_t clock) : clock_(clock) {
  throw Unsupported{
      "it was built without CUPTI's headers; install the CUDA toolkit's CUPTI package, with its "
      "headers, and build again"};
}

Tracer::~Tracer() = default;

Activity Tracer::take() const {
  return {};
}

}  // namespace warpgauge::green_context_suite
