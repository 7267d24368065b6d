#include "server/review/checkout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace warpgauge::server {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes kGitLimit{5};

/// Git drops these from an author's name, and refuses a name that has nothing else.
constexpr const char* kNotInAuthors = " .,:;<>\"\\'";

std::vector<std::string> author_of(const Credit& credit) {
  const bool has_name =
      credit.name && credit.name->find_first_not_of(kNotInAuthors) != std::string::npos;
  // Any made-up name at GitHub's no-reply domain could be someone's account.
  return {"GIT_AUTHOR_NAME=" + (has_name ? *credit.name : credit.github.value_or("Anonymous")),
          "GIT_AUTHOR_EMAIL=" + (credit.github ? *credit.github + "@users.noreply.github.com"
                                               : "anonymous@warpgauge.invalid")};
}

std::vector<std::string> on(const RunPaths& paths, std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--", paths.results.string(), paths.log.string()});
  return arguments;
}

struct GitRun {
  std::optional<ExitStatus> status;  ///< Empty if it took too long.
  std::string output;
  std::string errors;

  [[nodiscard]] bool succeeded() const { return status && status->code == 0; }
};

GitRun run_git(const fs::path& folder, const std::vector<std::string>& arguments,
               std::vector<std::string> environment = {}) {
  // Automatic maintenance would outlive the commit, and be killed with git's process group.
  std::vector<std::string> command{"git", "-C", folder.string(), "--literal-pathspecs"};
  for (const char* setting : {"core.fsync=all", "maintenance.auto=false", "log.follow=false"}) {
    command.insert(command.end(), {"-c", setting});
  }
  command.insert(command.end(), arguments.begin(), arguments.end());
  // On SIGTERM git nearly always deletes its lock files. GitLocks sees to the rest.
  Child child{command, {.environment = std::move(environment), .orphan_signal = SIGTERM}};
  child.close_input();
  const std::optional<ExitStatus> status = child.wait(kGitLimit);
  return {status, std::move(child.output), std::move(child.errors)};
}

Error git_error(const fs::path& folder, const std::string& command, const GitRun& run) {
  return Error{fmt::format("git {} {} in {}\n{}{}", command,
                           run.status ? "failed" : "took too long", folder.string(), run.errors,
                           run.output)};
}

GitPaths git_paths_of(const fs::path& folder) {
  const GitRun found = run_git(folder, {"rev-parse", "--show-toplevel", "--absolute-git-dir",
                                        "--git-common-dir", "--git-path", "index"});
  if (!found.succeeded()) {
    throw Error{fmt::format("--results must be a folder in a git work tree\n{}",
                            git_error(folder, "rev-parse", found).what())};
  }
  const GitRun branch = run_git(folder, {"symbolic-ref", "--quiet", "HEAD"});
  if (!branch.succeeded()) {
    throw Error{"git has a detached HEAD in " + folder.string() +
                ", where a commit would be on no branch and could be lost. Finish or abort the "
                "rebase, or switch to a branch, and repeat the command"};
  }
  const std::vector<std::string> lines = split(found.output, '\n');
  return {lines.at(0), lines.at(1), folder / lines.at(2), folder / lines.at(3),
          std::string{trimmed(branch.output)}};
}

}  // namespace

Checkout::Checkout(fs::path folder, const fs::path& data_folder)
    : folder_(std::move(folder)),
      git_paths_(git_paths_of(folder_)),
      locks_(git_paths_, data_folder / "review.git-running"),
      scratch_index_(data_folder / "review.index") {}

std::string Checkout::git(const Words& arguments) const {
  GitRun run = run_git(folder_, arguments);
  if (!run.succeeded()) throw git_error(folder_, arguments.front(), run);
  return std::move(run.output);
}

void Checkout::git_locking(const Words& arguments, Words environment) const {
  locks_.note_start();
  const GitRun run = run_git(folder_, arguments, std::move(environment));
  if (run.status && run.status->code) {
    locks_.note_end();
  } else {
    locks_.delete_abandoned();
  }
  if (!run.succeeded()) throw git_error(folder_, arguments.front(), run);
}

bool Checkout::has_commits() const {
  has_seen_commits_ = has_seen_commits_ ||
                      !git({"rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"}).empty();
  return has_seen_commits_;
}

std::multimap<std::string, RunPaths> Checkout::committed() const {
  std::multimap<std::string, RunPaths> found;
  if (!has_commits()) return found;
  for (const std::string& name : split(git({"ls-tree", "-r", "-z", "--name-only", "HEAD"}), '\0')) {
    if (name.ends_with(".json")) found.emplace(fs::path{name}.stem().string(), RunPaths{name});
  }
  return found;
}

bool Checkout::has(const RunPaths& paths) const {
  return has_commits() && !git({"ls-tree", "HEAD", "--", paths.results.string()}).empty();
}

bool Checkout::holds(const RunPaths& paths, const RunTexts& run) const {
  const auto has_content = [this](const fs::path& path, const std::string& content) {
    const GitRun blob = run_git(folder_, {"cat-file", "blob", "HEAD:./" + path.string()});
    return blob.succeeded() && blob.output == content;
  };
  return has_content(paths.results, run.results) && has_content(paths.log, run.log);
}

std::vector<Removal> Checkout::removals(const fs::path& path, std::optional<UnixTime> since) const {
  std::vector<Removal> found;
  if (!has_commits()) return found;
  // Each commit comes as "/HASH TIME\nMESSAGE" and then its paths, none of which starts with "/".
  Words command{"log",           "-z",         "--format=/%H %ct%n%B", "--no-show-signature",
                "--name-only",   "--relative", "--diff-filter=D",      "--no-renames",
                "--full-history"};
  if (since) command.push_back(fmt::format("--max-age={}", *since));
  command.insert(command.end(), {"HEAD", "--", path.string()});
  Removal removal;
  for (const std::string& piece : split(git(command), '\0')) {
    if (piece.starts_with('/')) {
      const std::size_t line_end = std::min(piece.find('\n'), piece.size());
      const std::vector<std::string> words = split(piece.substr(1, line_end - 1), ' ');
      removal = {words.at(0), parse_integer(words.at(1)).value_or(0),
                 std::string{trimmed(piece.substr(line_end))}};
    } else if (piece.ends_with(".json")) {
      removal.results = piece;
      found.push_back(removal);
    }
  }
  return found;
}

std::string Checkout::results_before(const Removal& removal) const {
  return git({"cat-file", "blob", removal.commit + "^:./" + removal.results.string()});
}

bool Checkout::is_on_another_branch(const RunPaths& paths) const {
  Words command{"rev-list", "--max-count=1", "--full-history", "--branches", "--remotes"};
  if (has_commits()) command.emplace_back("^HEAD");
  return !git(on(paths, command)).empty();
}

bool Checkout::was_ever_committed(const RunPaths& paths) const {
  return !git(on(paths, {"rev-list", "--max-count=1", "--full-history", "--reflog", "--all"}))
              .empty();
}

// `commit --only` keeps the index locked for as long as hooks and signing take, so it is given a
// copy. An empty index would do too, but git would then read every file of the record to fill it.
void Checkout::commit(const RunPaths& paths, const std::string& message, Words environment) const {
  fs::remove(scratch_index_);
  fs::remove(scratch_index_.string() + ".lock");
  if (fs::exists(git_paths_.index)) fs::copy_file(git_paths_.index, scratch_index_);
  environment.push_back("GIT_INDEX_FILE=" + scratch_index_.string());
  git_locking(
      on(paths, {"commit", "--quiet", "--only", "--cleanup=whitespace", "--message", message}),
      std::move(environment));
  fs::remove(scratch_index_);
}

void Checkout::add(const RunPaths& paths, const RunTexts& run, const Credit& credit,
                   const std::string& message) const {
  fs::create_directories(folder_ / paths.results.parent_path());
  write_file_atomically(folder_ / paths.log, run.log);
  write_file_atomically(folder_ / paths.results, run.results);
  git_locking(on(paths, {"add", "--force"}));
  commit(paths, message, author_of(credit));
}

// Not `git rm`, which would take the results folder itself with its last run.
void Checkout::discard(const RunPaths& paths) const {
  if (!git(on(paths, {"ls-files"})).empty())
    git_locking(on(paths, {"update-index", "--force-remove"}));
  const fs::path gpu_folder = folder_ / paths.results.parent_path();
  if (!fs::is_directory(gpu_folder)) return;
  fs::remove(folder_ / paths.results);
  fs::remove(folder_ / paths.log);
  // What write_file_atomically leaves when it is killed.
  for (const fs::directory_entry& entry : fs::directory_iterator{gpu_folder}) {
    if (entry.path().filename().string().starts_with(".warpgauge-")) fs::remove(entry.path());
  }
  if (paths.results.has_parent_path() && fs::is_empty(gpu_folder)) fs::remove(gpu_folder);
}

void Checkout::remove(const RunPaths& paths, const std::string& message) const {
  discard(paths);
  try {
    commit(paths, message, {});
  } catch (const Error&) {
    if (has(paths)) git_locking(on(paths, {"checkout", "HEAD"}));
    throw;
  }
}

}  // namespace warpgauge::server
