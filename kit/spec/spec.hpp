// What a suite tells the rest of warpgauge about itself. Plain C++: no CUDA.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kit/spec/bound.hpp"
#include "kit/spec/evidence.hpp"
#include "kit/spec/options.hpp"
#include "kit/spec/workload.hpp"
#include "schema/finding.hpp"
#include "schema/results.hpp"

namespace warpgauge {

enum class Better { higher, lower, neither };

/// What a figure depends on most.
enum class Subject {
  gpu,
  link,  ///< The connection between host and GPU.
  host,  ///< The host's processor, memory and driver, as they serve this GPU.
  cpu,   ///< The host alone. Grouped by CPU, never by GPU.
};

using Derivation = std::function<Metric(const Evidence&)>;

struct MetricSpec {
  std::string key;
  std::string summary;  ///< One line. For a sweep it says which point is the value.
  std::string unit;
  std::optional<std::string> point_unit;  ///< If the points have another unit than the value.
  /// The coordinate along which the sweep is drawn. Each value of any other is a curve of its own.
  std::optional<std::string> axis;
  Better better = Better::higher;
  Subject subject = Subject::gpu;
  /// The title of a table and chart. Its metrics share a unit and can be set side by side.
  std::string family;
  /// Stands for the GPU in overviews.
  bool headline = false;
  /// Repeats so closely on healthy hardware, whatever the host, that `check` may fail a GPU on it.
  bool decisive = false;
  /// A wider spread draws a warning. Empty for a metric whose spread is what it sets out to show.
  std::optional<double> noisy_above_percent = 10;
  Bound bound;
  /// Throws NoValue where the evidence supports no figure. The units are filled in afterwards.
  Derivation derive;
};

/// One revision of one suite.
struct SuiteSpec {
  std::string name;
  std::int64_t revision = 1;
  std::string group;               ///< "microbench" or "algorithms".
  std::string summary;             ///< One line.
  std::string lesson;              ///< A paragraph on what the suite teaches.
  std::vector<std::string> notes;  ///< What a reader of its figures must know.
  bool needs_gpu = true;           ///< False if it has CPU variants.
  std::vector<OptionSpec> options;
  /// Every series that the program is to log. Without a device, only those of the CPU variants.
  /// Throws UsageError for options that make no workload.
  std::function<Workload(const std::optional<Device>&, const Options&)> workload;
  std::vector<MetricSpec> metrics;
  /// Optional. Checks that the samples agree with each other, and reports what the program saw go
  /// wrong. Called once the block is known to match the workload. Each finding's place is taken as
  /// relative to the suite.
  std::function<Findings(const Evidence&, const Machine&)> cross_check;
};

/// Null if the suite has no such metric.
const MetricSpec* find_metric(const SuiteSpec& suite, std::string_view key);

std::string_view name_of(Better better);
std::string_view name_of(Subject subject);

}  // namespace warpgauge
