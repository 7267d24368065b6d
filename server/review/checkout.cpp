#include "server/review/checkout.hpp"

#include <fmt/core.h>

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

}  // namespace

Checkout::Checkout(fs::path folder, fs::path scratch_index)
    : folder_(std::move(folder)), scratch_index_(std::move(scratch_index)) {
  try {
    git({"rev-parse", "--show-toplevel"});
  } catch (const Error& error) {
    throw Error{fmt::format("--results must be a folder in a git work tree\n{}", error.what())};
  }
}

std::string Checkout::git(const Words& arguments, Words environment) const {
  // Automatic maintenance would outlive the commit, and be killed with git's process group.
  Words command{"git",
                "-C",
                folder_.string(),
                "--literal-pathspecs",
                "-c",
                "core.fsync=all",
                "-c",
                "maintenance.auto=false"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  // On SIGTERM git removes its lock files.
  Child child{command, {.environment = std::move(environment), .orphan_signal = SIGTERM}};
  child.close_input();
  const std::optional<ExitStatus> status = child.wait(kGitLimit);
  if (status && status->code == 0) return std::move(child.output);
  throw Error{fmt::format("git {} {} in {}\n{}{}", arguments.front(),
                          status ? "failed" : "took too long", folder_.string(), child.errors,
                          child.output)};
}

bool Checkout::has_commits() const {
  return !git({"rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"}).empty();
}

std::vector<RunPaths> Checkout::committed(const std::string& id) const {
  std::vector<RunPaths> found;
  if (!has_commits()) return found;
  for (const fs::path path : split(git({"ls-tree", "-r", "-z", "--name-only", "HEAD"}), '\0')) {
    if (path.filename() == id + ".json") found.emplace_back(path);
  }
  return found;
}

bool Checkout::holds(const RunPaths& paths, const RunTexts& run) const {
  const auto has_content = [this](const fs::path& path, const std::string& content) {
    return !git({"ls-tree", "HEAD", "--", path.string()}).empty() &&
           git({"cat-file", "blob", "HEAD:./" + path.string()}) == content;
  };
  return has_commits() && has_content(paths.results, run.results) &&
         has_content(paths.log, run.log);
}

bool Checkout::was_ever_committed(const RunPaths& paths) const {
  return has_commits() && !git(on(paths, {"rev-list", "--max-count=1", "HEAD"})).empty();
}

// `commit --only` holds the index locked for as long as hooks and signing take. If that index is
// ours, a git that is killed meanwhile leaves no lock that someone must remove by hand.
void Checkout::commit(const RunPaths& paths, const std::string& message, Words environment) const {
  fs::remove(scratch_index_);
  fs::remove(scratch_index_.string() + ".lock");
  environment.push_back("GIT_INDEX_FILE=" + scratch_index_.string());
  if (fs::exists(folder_ / paths.results)) git(on(paths, {"add", "--force"}), environment);
  git(on(paths, {"commit", "--quiet", "--only", "--cleanup=whitespace", "--message", message}),
      environment);
}

void Checkout::add(const RunPaths& paths, const RunTexts& run, const Credit& credit,
                   const std::string& message) const {
  fs::create_directories(folder_ / paths.results.parent_path());
  write_file_atomically(folder_ / paths.log, run.log);
  write_file_atomically(folder_ / paths.results, run.results);
  git(on(paths, {"add", "--force"}));
  commit(paths, message, author_of(credit));
}

// Not `git rm`, which would take the results folder itself with its last run.
void Checkout::discard(const RunPaths& paths) const {
  if (!git(on(paths, {"ls-files"})).empty()) git(on(paths, {"update-index", "--force-remove"}));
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
    if (!committed(paths.results.stem().string()).empty()) git(on(paths, {"checkout", "HEAD"}));
    throw;
  }
}

}  // namespace warpgauge::server
