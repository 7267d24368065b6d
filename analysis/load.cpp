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

/// Parses in parallel, but only a batch at a time, since whole results are large; and visits in
/// order, so that the outcome does not depend on timing.
void visit_runs(const std::vector<fs::path>& paths,
                const std::function<void(const Results&, const fs::path&)>& visit) {
  constexpr std::size_t kBatch = 64;
  std::vector<Results> batch(kBatch);
  for (std::size_t first = 0; first < paths.size(); first += kBatch) {
    const std::size_t count = std::min(kBatch, paths.size() - first);
    parallel_for(count, [&](std::size_t i) { batch[i] = load_results(paths[first + i]); });
    for (std::size_t i = 0; i < count; ++i) visit(batch[i], paths[first + i]);
  }
}

bool is_filed_under_another_slug(const fs::path& run, const std::string& slug) {
  const std::string folder = run.parent_path().filename().string();
  return folder != slug && ::fnmatch("*-[0-9]*sm-[0-9]*gb*", folder.c_str(), 0) == 0;
}

}  // namespace

Record load_record(const fs::path& folder) {
  Aggregator aggregator;
  visit_runs(find_runs(folder),
             [&](const Results& results, const fs::path& path) { aggregator.add(results, path); });
  return std::move(aggregator).finish();
}

Record load_peers(const fs::path& folder, const Results& run) {
  const std::string slug = slug_of(run.gpu.value());
  std::vector<fs::path> paths = find_runs(folder);
  // So the time does not grow with the rest of the record.
  std::erase_if(paths,
                [&](const fs::path& path) { return is_filed_under_another_slug(path, slug); });
  Aggregator aggregator;
  aggregator.exclude(run);
  visit_runs(paths, [&](const Results& results, const fs::path& path) {
    if (results.gpu && slug_of(*results.gpu) == slug) aggregator.add(results, path);
  });
  return std::move(aggregator).finish();
}

}  // namespace warpgauge
