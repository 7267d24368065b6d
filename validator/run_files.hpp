#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "schema/finding.hpp"
#include "schema/results.hpp"

namespace warpgauge {

/// The two files of a run, unparsed. The names are what findings call them.
struct RunTexts {
  std::string results;
  std::string log;
  std::string results_name = "results";
  std::string log_name = "log";
};

/// X.raw.txt for X.json.
std::filesystem::path log_path_of(const std::filesystem::path& results_path);

/// X.node.txt for X.json.
std::filesystem::path node_path_of(const std::filesystem::path& results_path);

// Each of these throws FormatError.

/// One file, cut off just past the size limit, which the parsers then refuse.
std::string read_run_file(const std::filesystem::path& path);

RunTexts read_run(const std::filesystem::path& results_path);

/// Reads results without validating them, as for a run that a reviewer has approved. A suite or
/// revision that this version does not know is left out, with a warning. The log is read only if
/// a suite has gained metrics since the file was written, to derive them.
Results load_results(const std::filesystem::path& results_path, Findings& warnings);

/// The runs at any depth of a folder, by the paths of their results, sorted. It follows links, and
/// leaves out hidden files and folders, and any other JSON that has no log beside it. A log without
/// results is listed by the name that they would have, so that reading it fails.
std::vector<std::filesystem::path> find_runs(const std::filesystem::path& folder);

}  // namespace warpgauge
