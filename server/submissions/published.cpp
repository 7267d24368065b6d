#include "server/submissions/published.hpp"

#include <algorithm>

#include "schema/finding.hpp"
#include "server/log.hpp"
#include "validator/run_files.hpp"

namespace warpgauge::server {

SampleDigests sample_digests_of(const Results& results) {
  SampleDigests digests{results.id};
  for (const auto& [name, suite] : results.suites) {
    if (suite.samples_digest) digests.insert(*suite.samples_digest);
  }
  return digests;
}

std::optional<std::string> PublishedRuns::find(const SampleDigests& digests) {
  const std::lock_guard lock{mutex_};
  refresh();
  const auto is_shared = [&digests](const std::string& digest) { return digests.contains(digest); };
  for (const auto& [path, run] : runs_) {
    if (std::ranges::any_of(run.digests, is_shared)) return run.id;
  }
  return std::nullopt;
}

void PublishedRuns::refresh() {
  if (!folder_) return;
  decltype(runs_) current;
  for (const std::filesystem::path& path : find_runs(*folder_)) {
    if (current.insert(runs_.extract(path)).inserted) continue;
    try {
      Findings unknown_suites;
      const Results results = load_results(path, unknown_suites);
      current[path] = {results.id, sample_digests_of(results)};
    } catch (const FormatError& error) {
      // One damaged file, or one that git is writing just now, must not close the queue.
      log_warning(std::string{"not checked for duplicates: "} + error.what());
    }
  }
  runs_ = std::move(current);
}

}  // namespace warpgauge::server
