#include "server/review/git_locks.hpp"

#include <chrono>
#include <fstream>
#include <thread>

#include "support/error.hpp"
#include "support/files.hpp"

namespace warpgauge::server {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// File systems round times differently, and the note may be on another one than the repository.
constexpr std::chrono::seconds kTimeSlack = 2s;
/// Longer than any git of ours is allowed to run.
constexpr std::chrono::minutes kLongestGit = 6min;
constexpr std::chrono::seconds kPatience = 3s;

/// Git closes a lock file while it waits for an editor, so open files would not show its owner. But
/// every git works from inside the work tree. Another user's cannot be seen, and so counts too.
bool is_git_at_work(const fs::path& work_tree) {
  std::error_code error;
  for (const fs::directory_entry& process : fs::directory_iterator{"/proc", error}) {
    std::string name;
    std::getline(std::ifstream{process.path() / "comm"}, name);
    if (name != "git") continue;
    const std::string folder = fs::read_symlink(process.path() / "cwd", error).string() + "/";
    if (error == std::errc::permission_denied || folder.starts_with(work_tree.string() + "/")) {
      return true;
    }
  }
  return false;
}

}  // namespace

void GitLocks::note_start() const {
  delete_abandoned();
  create_new_file(note_);
}

void GitLocks::note_end() const {
  fs::remove(note_);
}

std::vector<fs::path> GitLocks::locks_since_note() const {
  std::vector<fs::path> locks{paths_.common_folder / (paths_.branch + ".lock")};
  for (const fs::path& folder :
       {paths_.git_folder, paths_.common_folder, paths_.common_folder / "reftable"}) {
    std::error_code absent;
    for (const fs::directory_entry& entry : fs::directory_iterator{folder, absent}) {
      if (entry.path().extension() == ".lock") locks.push_back(entry.path());
    }
  }
  const fs::file_time_type noted = fs::last_write_time(note_);
  std::erase_if(locks, [noted](const fs::path& lock) {
    std::error_code absent;
    const fs::file_time_type made = fs::last_write_time(lock, absent);
    return absent || made < noted - kTimeSlack || made > noted + kLongestGit;
  });
  return locks;
}

void GitLocks::delete_abandoned() const {
  if (!fs::exists(note_)) return;
  // The git of a command that was killed a moment ago may still be ending.
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  std::vector<fs::path> locks = locks_since_note();
  for (; !locks.empty() && is_git_at_work(paths_.work_tree); locks = locks_since_note()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error{locks.front().string() +
                  " may be left from an interrupted review, but a git is running that may hold "
                  "it. Let that git end, and repeat the command"};
    }
    std::this_thread::sleep_for(20ms);
  }
  for (const fs::path& lock : locks) fs::remove(lock);
  note_end();
}

}  // namespace warpgauge::server
