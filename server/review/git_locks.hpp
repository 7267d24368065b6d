#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpgauge::server {

struct GitPaths {
  std::filesystem::path work_tree;
  std::filesystem::path git_folder;
  std::filesystem::path common_folder;  ///< Differs from `git_folder` in a linked work tree.
  std::filesystem::path index;
  std::string branch;  ///< Such as "refs/heads/main".
};

/// Deletes the lock files that a git of ours left when it was killed, and no others. A note file
/// exists for as long as such a git runs, so a note that is still there tells of a kill, and when.
class GitLocks {
 public:
  GitLocks(GitPaths paths, std::filesystem::path note)
      : paths_(std::move(paths)), note_(std::move(note)) {}

  void note_start() const;
  /// For a git that ended by itself, and so took its locks with it.
  void note_end() const;

  /// Throws Error if there are such locks, but a git that is at work here may be their owner.
  void delete_abandoned() const;

 private:
  [[nodiscard]] std::vector<std::filesystem::path> locks_since_note() const;

  GitPaths paths_;
  std::filesystem::path note_;
};

}  // namespace warpgauge::server
