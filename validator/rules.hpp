// The rules that make up validation. All of them add to `findings`.
#pragma once

#include <optional>
#include <vector>

#include "kit/spec/spec.hpp"
#include "schema/json.hpp"

namespace warpgauge {

/// One block with all that the rules need.
struct SuiteRun {
  const Log& log;
  const Block& block;
  const SuiteSpec& spec;
  const Machine& machine;

  /// "suites.NAME"
  [[nodiscard]] std::string place() const { return "suites." + block.suite; }
};

/// A logged series with the plan that it follows.
struct Measured {
  Planned planned;
  const Series* series;
};

/// The results file says what the log does, no more and no less.
void validate_same_results(const Json& derived, const Json& claimed, Findings& findings);

/// The fields that a person may edit are fit to be published.
void validate_credit(const Credit& credit, Findings& findings);

/// The run came from a known commit and got to its end.
void validate_provenance(const Log& log, Findings& findings);

/// The GPU is what its name says, and its limits are known.
void validate_fingerprint(const Machine& machine, Findings& findings);

/// A GPU with a well-known name is what that model is. A name that is not listed passes.
void validate_model(const Gpu& gpu, Findings& findings);

/// Nothing else was using or slowing the machine.
void validate_conditions(const Log& log, const Results& derived, Findings& findings);

/// The block's status, reason and exit code agree.
void validate_outcome(const SuiteRun& run, Findings& findings);

/// The suite's program saw the GPU of the fingerprint, at a possible clock.
void validate_device_view(const SuiteRun& run, Findings& findings);

/// The block holds the series of its workload, each once and whole. Empty if it does not.
std::optional<std::vector<Measured>> validate_workload(const SuiteRun& run, Findings& findings);

/// The samples fit into the suite's wall time, and their bytes through the link.
void validate_timing(const SuiteRun& run, const std::vector<Measured>& series, Findings& findings);

/// The samples scatter as real ones do.
void validate_regularity(const SuiteRun& run, const std::vector<Measured>& series,
                         Findings& findings);

/// The figures are within their bounds, steady, and pass the suite's own cross-checks.
void validate_metrics(const SuiteRun& run, const SuiteResult& derived, Findings& findings);

}  // namespace warpgauge
