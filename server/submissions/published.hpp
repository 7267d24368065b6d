#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <shared_mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "schema/results.hpp"
#include "server/storage/store.hpp"

namespace warpgauge::server {

/// What identifies a run under any name: the digest of each suite's samples, and its id.
using SampleDigests = std::set<std::string>;

SampleDigests sample_digests_of(const Results& results);

/// The runs in a results folder, however they came there. Their digests are indexed in the
/// database, so each file is parsed only once. Safe to share between threads.
class PublishedRuns {
 public:
  /// Without a folder there are no runs.
  PublishedRuns(Store& store, std::optional<std::filesystem::path> folder)
      : store_(store), folder_(std::move(folder)) {}

  /// The id of a published run that shares samples with this one. The runs of its own GPU, and
  /// those outside the GPUs' folders, are looked at now; the others are known as of the last
  /// `index_all`. Throws Error if the folder cannot be listed.
  std::optional<std::string> find(const Results& results);

  /// Whether the folder has GPU-SLUG/ID.json.
  [[nodiscard]] bool has(const std::string& gpu_slug, const std::string& id) const;

  /// Brings the index up to date for each subfolder that has changed since the last call. One
  /// thread at a time may call it.
  void index_all(const std::stop_token& stop);

  /// While the result lives, `index_all` leaves the processor to the caller.
  [[nodiscard]] std::shared_lock<std::shared_mutex> pause_indexing() {
    return std::shared_lock{pause_};
  }

 private:
  /// It asks `go_on` before each run.
  void index(const std::vector<std::filesystem::path>& runs, const std::function<bool()>& go_on);
  /// False if it is time to stop.
  bool wait_while_paused(const std::stop_token& stop);
  void forget_deleted_files();

  Store& store_;
  std::optional<std::filesystem::path> folder_;
  std::mutex find_mutex_;  ///< So that uploads that come together do not parse the same files.
  std::shared_mutex pause_;
  std::map<std::filesystem::path, std::string> indexed_folder_versions_;
};

}  // namespace warpgauge::server
