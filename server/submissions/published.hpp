#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>

#include "schema/results.hpp"

namespace warpgauge::server {

/// What identifies a run under any name: the digest of each suite's samples, and its id.
using SampleDigests = std::set<std::string>;

SampleDigests sample_digests_of(const Results& results);

/// The runs in a results folder, however they came there. It follows changes to the folder, and
/// reads each run once. Safe to share between threads.
class PublishedRuns {
 public:
  /// Without a folder there are no runs.
  explicit PublishedRuns(std::optional<std::filesystem::path> folder)
      : folder_(std::move(folder)) {}

  /// The id of a run that has one of these digests. Throws Error if the folder cannot be listed.
  std::optional<std::string> find(const SampleDigests& digests);

 private:
  struct Run {
    std::string id;
    SampleDigests digests;
  };

  void refresh();

  std::optional<std::filesystem::path> folder_;
  std::mutex mutex_;
  std::map<std::filesystem::path, Run> runs_;
};

}  // namespace warpgauge::server
