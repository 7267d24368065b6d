#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "schema/results.hpp"
#include "validator/run_files.hpp"

namespace warpgauge::server {

/// The two files of a run, relative to the results folder.
struct RunPaths {
  explicit RunPaths(const std::filesystem::path& results_path)
      : results(results_path), log(log_path_of(results_path)) {}

  std::filesystem::path results;
  std::filesystem::path log;
};

/// A results folder inside a git work tree. Each commit holds one run's two files and nothing else,
/// whatever else is staged or changed there. Whatever git fails at throws Error.
class Checkout {
 public:
  /// `scratch_index` is a file that no one else uses while this object is at work.
  Checkout(std::filesystem::path folder, std::filesystem::path scratch_index);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// The runs with this id in the current commit, in any folder.
  [[nodiscard]] std::vector<RunPaths> committed(const std::string& id) const;
  /// Whether the current commit has these very files.
  [[nodiscard]] bool holds(const RunPaths& paths, const RunTexts& run) const;
  [[nodiscard]] bool was_ever_committed(const RunPaths& paths) const;

  /// If this fails or is cut short, it may leave the files behind, uncommitted, for `discard`.
  void add(const RunPaths& paths, const RunTexts& run, const Credit& credit,
           const std::string& message) const;
  void discard(const RunPaths& paths) const;

  void remove(const RunPaths& paths, const std::string& message) const;

 private:
  using Words = std::vector<std::string>;

  /// Returns what git printed.
  std::string git(const Words& arguments, Words environment = {}) const;
  [[nodiscard]] bool has_commits() const;
  void commit(const RunPaths& paths, const std::string& message, Words environment) const;

  std::filesystem::path folder_;
  std::filesystem::path scratch_index_;
};

}  // namespace warpgauge::server
