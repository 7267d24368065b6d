#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>

#include "schema/log.hpp"

namespace warpgauge {

struct SuiteCall {
  std::filesystem::path program;
  std::optional<int> gpu_index;
  Options options;
  /// A program that prints nothing for this long has hung.
  std::chrono::seconds stall_limit;
};

struct SuiteOutput {
  SuiteRecords records;
  Outcome outcome;
  bool other_build = false;  ///< The program comes from another tree than the harness.
};

/// Runs a suite's program to its end, calling `tick` often with the number of records so far.
/// Whatever goes wrong with the program is an outcome, not an exception. Empty if the user
/// interrupted it.
std::optional<SuiteOutput> run_suite_process(const SuiteCall& call,
                                             const std::function<void(std::size_t)>& tick);

}  // namespace warpgauge
