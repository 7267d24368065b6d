#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>

#include "kit/program/handles.cuh"
#include "suites/burn/load.hpp"
#include "suites/burn/plan.hpp"

namespace warpgauge {
namespace {

using namespace burn_suite;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// The GPU idles for about 0.2 ms between batches, and a signal waits for the end of one.
constexpr Clock::duration kBatchTime = 250ms;

std::atomic<bool> asked_to_stop{false};

Clock::time_point start_process() noexcept {
  for (const int number : {SIGTERM, SIGINT, SIGHUP})
    std::signal(number, [](int) { asked_to_stop = true; });
  return Clock::now();
}

/// Set before main(), so that a signal during CUDA's start still leaves a valid run, and so that
/// times count from nearly the same moment as those of the harness's telemetry.
const Clock::time_point kProcessStart = start_process();

/// Runs the load in batches that end close to the end of each window.
class Burn {
 public:
  Burn(Load& load, std::chrono::seconds length) : load_(load), half_time_(start_ + length / 2.0) {}

  /// Runs at least one product. Returns the window's length and what it saw.
  std::pair<Samples, Params> run_until(std::chrono::seconds end_of_window) {
    const Clock::time_point from = now_, end = start_ + end_of_window;
    Params seen;
    if (from == start_) {
      seen = load_.description();
      seen["start_ms"] = (start_ - kProcessStart) / 1ms;
    }
    do {
      const auto products = static_cast<int>(std::clamp<std::int64_t>(
          std::min(kBatchTime, end - now_) / product_time_ + 1, 1, kLargestBatch));
      seen["wrong_results"] += run_batch(products);
      seen["products"] += products;
    } while (now_ < end && !asked_to_stop);
    return {{(now_ - from) / 1ns}, seen};
  }

 private:
  std::int64_t run_batch(int products) {
    load_.queue(products, now_ >= half_time_);
    batch_end_.record(nullptr);
    require_success(cudaEventSynchronize(batch_end_), "work on the GPU");
    product_time_ = (Clock::now() - now_) / products + 1ns;
    const std::int64_t wrong = load_.count_wrong();
    now_ = Clock::now();
    return wrong;
  }

  Load& load_;
  /// Waiting for this event leaves the CPU free.
  Event batch_end_{cudaEventBlockingSync | cudaEventDisableTiming};
  Clock::time_point start_ = Clock::now();
  Clock::time_point now_ = start_;
  std::chrono::time_point<Clock, std::chrono::duration<double>> half_time_;
  Clock::duration product_time_ = kBatchTime;
};

}  // namespace

void measure_gpu(Session& session) {
  const Workload& windows = session.workload();
  const auto end_of = [&session](const Planned& window) {
    return std::chrono::seconds{session.is_trial() ? 0 : window.at.at(kTimeAxis)};
  };
  gemm::Shape shape = shape_of(windows.front());
  if (session.is_trial()) shape = {768, 512, 256};
  const std::unique_ptr<Load> load = is_vendor_load(session.options())
                                         ? vendor_load(session, shape)
                                         : checked_load(session, shape);
  Burn burn{*load, end_of(windows.back())};
  for (const Planned& window : windows) {
    auto [samples, seen] = burn.run_until(end_of(window));
    session.log(window, std::move(samples), std::move(seen));
    if (asked_to_stop || session.is_trial()) break;
  }
}

}  // namespace warpgauge
