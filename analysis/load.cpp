#include "analysis/load.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <functional>

#include "hardware/identity.hpp"
#include "support/parallel.hpp"
#include "validator/run_files.hpp"

namespace warpgauge {
namespace {

namespace fs = std::filesystem;

/// Adds the runs that are `wanted`. It parses in parallel, but only a batch at a time, since whole
/// results are large; and adds in order, so that the outcome does not depend on timing.
Record aggregate(const std::vector<fs::path>& paths, Aggregator aggregator,
                 const std::function<bool(const Results&)>& wanted) {
  constexpr std::size_t kBatch = 64;
  std::vector<Results> batch(kBatch);
  std::vector<Findings> warnings(paths.size());
  for (std::size_t first = 0; first < paths.size(); first += kBatch) {
    const std::size_t count = std::min(kBatch, paths.size() - first);
    parallel_for(count, [&](std::size_t i) {
      batch[i] = load_results(paths[first + i], warnings[first + i]);
    });
    for (std::size_t i = 0; i < count; ++i) {
      if (wanted(batch[i])) aggregator.add(batch[i], paths[first + i]);
    }
  }
  Record record = std::move(aggregator).finish();
  // A thousand runs may have the same unknown suite, which is said once.
  for (Findings& of_run : warnings) {
    for (Finding& warning : of_run) {
      if (std::ranges::count(record.warnings, warning.found, &Finding::found) == 0)
        record.warnings.push_back(std::move(warning));
    }
  }
  return record;
}

bool is_filed_under_another_slug(const fs::path& run, const std::string& slug) {
  const std::string folder = run.parent_path().filename().string();
  return folder != slug && ::fnmatch("*-[0-9]*sm-[0-9]*gb*", folder.c_str(), 0) == 0;
}

}  // namespace

Record load_record(const fs::path& folder) {
  return aggregate(find_runs(folder), {}, [](const Results&) { return true; });
}

Record load_peers(const fs::path& folder, const Results& run) {
  const std::string slug = slug_of(run.gpu.value());
  std::vector<fs::path> paths = find_runs(folder);
  // So the time does not grow with the rest of the record.
  std::erase_if(paths,
                [&](const fs::path& path) { return is_filed_under_another_slug(path, slug); });
  Aggregator aggregator;
  aggregator.exclude(run);
  return aggregate(paths, std::move(aggregator), [&slug](const Results& results) {
    return results.gpu && slug_of(*results.gpu) == slug;
  });
}

}  // namespace warpgauge
