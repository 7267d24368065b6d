#pragma once

#include <thread>

#include "server/storage/store.hpp"
#include "server/submissions/published.hpp"

namespace warpgauge::server {

/// Starts the thread for the work that no request should wait for: indexing the results folder, and
/// finishing an erasure that had to wait. Destroying the returned object stops it.
std::jthread start_housekeeping(Store& store, PublishedRuns& published);

}  // namespace warpgauge::server
