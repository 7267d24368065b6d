// How commands find what they work on.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "schema/finding.hpp"
#include "schema/results.hpp"

namespace warpgauge::cli {

/// The results of a valid run, with its warnings printed on stderr. Throws Error, with the
/// findings, for an invalid one.
Results read_valid_run(const std::filesystem::path& results_path);

/// On stderr.
void print_warnings(const Findings& warnings);

/// The folder given with `--results`, or else the published runs that came with this program.
/// Throws Error if there is none.
std::filesystem::path results_directory(const std::optional<std::string>& given);

}  // namespace warpgauge::cli
