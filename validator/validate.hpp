#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "schema/finding.hpp"
#include "schema/json.hpp"
#include "schema/results.hpp"
#include "validator/run_files.hpp"

namespace warpgauge {

struct Validation {
  Findings errors;
  Findings warnings;
  /// Derived afresh from the log, with the file's credit. Always set for a valid run.
  std::optional<Results> results;

  [[nodiscard]] bool valid() const { return errors.empty(); }
};

/// Neither throws for anything that is wrong with the run.
Validation validate(const RunTexts& run);
Validation validate_file(const std::filesystem::path& results_path);

/// Why a valid run is still no entry for the record: it has no GPU, no measured suite, a suite with
/// options of its own, or wrong output, or is of a share of a card. Such a run is never submitted
/// or averaged.
std::optional<std::string> unfit_for_record(const Results& results);

/// `valid`, `errors` and `warnings`; each finding has `code`, `place` and `message`.
Json to_json(const Validation& validation);

/// A line for each finding, errors first.
std::string findings_text(const Validation& validation);

}  // namespace warpgauge
