#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "server/review/checkout.hpp"
#include "server/submissions/table.hpp"
#include "support/descriptor.hpp"

namespace warpgauge::server {

/// The reviewer's decisions, one process at a time. Each can be repeated, after a success, a
/// failure or a kill, and then finishes what is left to do. Each throws Error.
class Review {
 public:
  /// `results_folder` is asked only when a decision needs git.
  Review(Store& store, std::function<std::filesystem::path()> results_folder);

  Submission approve(const std::string& id);
  Submission reject(const std::string& id, const std::string& reason);
  /// Takes a run out of the record, also one that came there without the server.
  void remove(const std::string& id, const std::string& reason);

 private:
  const Checkout& checkout();
  std::optional<Submission> recover(const std::string& id);
  Submission require_recovered(const std::string& id);
  void require_unpublished(const Results& results);
  /// The files to commit. Empty if they are committed already, as after a restore from a backup.
  std::optional<RunTexts> begin_publishing(Submission submission);

  Store& store_;
  std::function<std::filesystem::path()> results_folder_;
  Descriptor lock_;
  std::optional<Checkout> checkout_;
};

/// GPU-SLUG/ID.json and its log.
RunPaths paths_of(const Submission& submission);

}  // namespace warpgauge::server
