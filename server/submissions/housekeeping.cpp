#include "server/submissions/housekeeping.hpp"

#include <condition_variable>
#include <mutex>
#include <utility>

#include "server/log.hpp"

namespace warpgauge::server {

std::jthread start_housekeeping(Store& store, PublishedRuns& published) {
  using namespace std::chrono_literals;
  // Before the first request, in case the last process was killed in the middle of an erasure.
  store.wipe_deleted(0ms);
  return std::jthread{[&store, &published](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any sleeper;
    std::string last_error;
    while (!stop.stop_requested()) {
      try {
        if (store.wipe_is_due()) store.wipe_deleted(0ms);
        published.index_all(stop);
        last_error.clear();
      } catch (const std::exception& error) {
        if (std::exchange(last_error, error.what()) != error.what()) log_error(last_error);
      }
      sleeper.wait_for(lock, stop, last_error.empty() ? 1s : 10s, [] { return false; });
    }
  }};
}

}  // namespace warpgauge::server
