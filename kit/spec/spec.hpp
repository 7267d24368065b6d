// What a suite tells the rest of warpgauge about itself. Plain C++: no CUDA.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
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

/// The question about a GPU that a figure answers in a verdict.
enum class Aspect {
  none,
  memory,      ///< Memory bandwidth. A pass needs one of these.
  arithmetic,  ///< The plain units. A pass needs one of these too.
  /// Real code that the plain units limit. Beside peers it may stand for `arithmetic`.
  algorithm,
  tensor,
  units,  ///< Every kind of instruction, checked for wrong results.
  link,
  clock,          ///< The SM clock under an FP32 load, in MHz.
  memory_tested,  ///< The percent of memory that was tested for errors.
  sustained,      ///< The speed under a long load.
};

using Derivation = std::function<Metric(const Evidence&)>;

/// Percent. Healthy cards of one model differ by up to 2%.
inline constexpr double kGpuTolerancePercent = 10;

/// The axis of a sweep with a point for each SM. Reports draw it as a map.
inline constexpr const char* kSmAxis = "sm";
/// The axis of a sweep over the time of a long suite. Reports draw it as a curve over time.
inline constexpr const char* kTimeAxis = "second";

/// A metric's line in the roofline chart.
struct Roof {
  enum class Kind { bandwidth, compute };  ///< In GB/s, or in TFLOP/s.

  Kind kind = Kind::bandwidth;
  std::string label;  ///< "DRAM", "FP32". Of several metrics with one label, the highest is drawn.
};

struct MetricSpec {
  std::string key;
  /// The suite's derivation that added this metric. Older results files may lack it.
  std::int64_t since = 1;
  /// It comes from an optional series of its own name, which older logs cannot have. The results of
  /// a log without that series do not mention it, and so stay as they were published.
  bool has_later_series = false;
  std::string title;    ///< A few plain words that need no suite beside them: "Memory read".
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
  std::optional<Roof> roof;
  Aspect aspect = Aspect::none;
  /// Its row in a verdict, which several metrics may share: "Memory bandwidth". A verdict always
  /// shows these rows, and any other figure only if it fails.
  std::optional<std::string> verdict_title;
  /// How many percent the runs of one healthy card may differ by, if that is more than usual for
  /// its subject. A comparison calls a smaller difference no difference.
  std::optional<double> scatter_percent;
  /// Being more than this many percent slower than its peers fails the GPU. Empty for a figure that
  /// healthy hardware does not repeat closely enough for that.
  std::optional<double> tolerance_percent;
  /// Others share what this measures, so falling behind the peers is excused if the fastest sample
  /// was faster than a link that lost half of its lanes can be.
  bool excused_by_fastest_sample = false;
  /// Fails the GPU without any peers.
  std::optional<Floor> floor;
  /// A wider spread draws a warning. Empty for a metric whose spread is what it sets out to show.
  std::optional<double> noisy_above_percent = 10;
  Bound bound;
  /// Optional: the bound of one point of the sweep. Without it, `bound` holds for the points too,
  /// unless they have a unit of their own.
  std::function<Bound(const Params& at)> point_bound;
  /// Throws NoValue where the evidence supports no figure. The units are filled in afterwards.
  Derivation derive;
};

/// What the harness must know of a suite that holds a load for as long as it is asked to. Such a
/// suite logs each series as it ends. On SIGTERM it stops early and exits with 0, and the rest of
/// its workload may then be absent.
struct Endurance {
  std::string seconds_option;  ///< The option that sets its duration.
  /// A few words on the series so far, for the terminal: "690 TFLOP/s, 0 errors". Throws NoValue.
  std::function<std::string(const Evidence&)> status;
};

/// One revision of one suite.
struct SuiteSpec {
  std::string name;
  std::int64_t revision = 1;
  RunKind kind = RunKind::gpu;     ///< The kind of run that holds it.
  std::string group;               ///< "microbench", "algorithms" or "health".
  std::string summary;             ///< One line.
  std::string lesson;              ///< A paragraph on what the suite teaches.
  std::vector<std::string> notes;  ///< What a reader of its figures must know.
  bool needs_gpu = true;           ///< False if it has CPU variants.
  bool in_default_run = true;
  bool in_check = false;  ///< `warpgauge check` runs it: it is quick, and a verdict needs it.
  /// It takes a healthy card to its default power limit, so reaching that is no throttling.
  bool reaches_power_limit = false;
  /// It could end another process's job, so it is skipped on a GPU that is in use.
  bool needs_idle_gpu = false;
  /// Its streams never overlap, so CUDA is asked for one work queue in place of eight. The program
  /// then starts and ends 0.17 s sooner. It changes latencies that `cache` and `constant` measure.
  bool uses_one_queue = false;
  std::optional<Endurance> endurance;
  std::vector<OptionSpec> options;
  /// Every series that the program is to log. Without a device, only those of the CPU variants.
  /// Throws UsageError for options that make no workload.
  std::function<Workload(const std::optional<Device>&, const Options&)> workload;
  /// In place of `workload`, for a suite of a machine. Empty if the machine has nothing to measure.
  std::function<Workload(const Topology&, const Options&)> machine_workload;
  std::vector<MetricSpec> metrics;
  /// Optional. Checks that the samples agree with each other, and reports what the program saw go
  /// wrong. Called once the block is known to match the workload. Each finding's place is taken as
  /// relative to the suite.
  std::function<Findings(const Evidence&, const Machine&)> cross_check;
};

/// Null if the suite has no such metric.
const MetricSpec* find_metric(const SuiteSpec& suite, std::string_view key);

/// The newest `since` of its metrics.
std::int64_t derivation_of(const SuiteSpec& suite);

/// Whether a run with these options can be set beside others: it has none but its duration and
/// its scope.
bool is_canonical(const SuiteSpec& suite, const Options& options);

std::string_view name_of(Better better);
std::string_view name_of(Subject subject);

}  // namespace warpgauge
