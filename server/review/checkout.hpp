#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "schema/results.hpp"
#include "server/review/git_locks.hpp"
#include "support/time.hpp"
#include "validator/run_files.hpp"

namespace warpgauge::server {

/// The two files of a run, relative to the results folder.
struct RunPaths {
  explicit RunPaths(const std::filesystem::path& results_path)
      : results(results_path), log(log_path_of(results_path)) {}

  std::filesystem::path results;
  std::filesystem::path log;
};

/// A commit that deleted a run.
struct Removal {
  std::string commit;
  UnixTime time = 0;
  std::string message;
  std::filesystem::path results;  ///< Relative to the results folder.
};

/// A results folder inside a git work tree. Each commit holds one run's two files and nothing else,
/// whatever else is staged or changed there. Whatever git fails at throws Error.
class Checkout {
 public:
  /// Keeps its own files in `data_folder`; only one process at a time may call the functions that
  /// change something. Throws Error unless the work tree is on a branch.
  Checkout(std::filesystem::path folder, const std::filesystem::path& data_folder);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// Every run in the current commit, by its id.
  [[nodiscard]] std::multimap<std::string, RunPaths> committed() const;
  /// Whether the current commit has this results file, whatever its content.
  [[nodiscard]] bool has(const RunPaths& paths) const;
  /// Whether the current commit has these very files.
  [[nodiscard]] bool holds(const RunPaths& paths, const RunTexts& run) const;

  /// The removals in the current branch's history, newest first, of the runs at or below `path`.
  /// With `since`, older commits are not searched.
  [[nodiscard]] std::vector<Removal> removals(const std::filesystem::path& path,
                                              std::optional<UnixTime> since = std::nullopt) const;
  [[nodiscard]] std::string results_before(const Removal& removal) const;

  /// Whether another branch, local or remote, has a commit of the run that this branch lacks.
  [[nodiscard]] bool is_on_another_branch(const RunPaths& paths) const;
  /// Whether the run was ever committed here, even by a commit that was undone since.
  [[nodiscard]] bool was_ever_committed(const RunPaths& paths) const;

  void delete_abandoned_locks() const { locks_.delete_abandoned(); }
  /// If this fails or is cut short, it may leave the files behind, uncommitted, for `discard`.
  void add(const RunPaths& paths, const RunTexts& run, const Credit& credit,
           const std::string& message) const;
  void discard(const RunPaths& paths) const;
  void remove(const RunPaths& paths, const std::string& message) const;

 private:
  using Words = std::vector<std::string>;

  /// Returns what git printed.
  [[nodiscard]] std::string git(const Words& arguments) const;
  /// For a command that takes locks.
  void git_locking(const Words& arguments, Words environment = {}) const;

  [[nodiscard]] bool has_commits() const;
  void commit(const RunPaths& paths, const std::string& message, Words environment) const;

  std::filesystem::path folder_;
  GitPaths git_paths_;
  GitLocks locks_;
  std::filesystem::path scratch_index_;
  mutable bool has_seen_commits_ = false;
};

}  // namespace warpgauge::server
