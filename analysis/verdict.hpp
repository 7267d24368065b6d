// Is this GPU as fast as others of its kind? docs/comparing.md gives the reasons for each limit.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "analysis/aggregate.hpp"
#include "analysis/circumstances.hpp"

namespace warpgauge {

enum class Verdict { pass, fail, inconclusive };

enum class Standing {
  normal,
  slow,  ///< Behind its peers, in a figure that cannot fail the GPU.
  failed,
  unknown,  ///< It has no peers.
};

/// One figure of the run, held against its peers.
struct Judgement {
  const SuiteSpec* suite;
  const MetricSpec* metric;
  double value = 0;
  std::optional<double> percent_of_peak;
  std::optional<Summary> peers;
  /// The speed as a percent of the peers' median: under 100 is worse, for a time as for a rate.
  std::optional<double> percent_of_peers;
  Standing standing = Standing::unknown;
};

struct Assessment {
  Verdict verdict = Verdict::inconclusive;
  std::string reason;  ///< One sentence.
  std::string run_id;
  std::optional<Gpu> gpu;
  std::vector<std::string> peer_ids;
  std::vector<Judgement> figures;    ///< Every figure that has a better direction.
  std::vector<Circumstance> causes;  ///< What may explain the figures that failed.
  std::vector<Circumstance> remarks;
  Findings warnings;  ///< From reading the peers.
};

/// Holds a valid run against `peers`, which `load_peers` gives.
Assessment assess(const Results& run, const Record& peers);

/// The same, with the peers that a folder of published runs holds.
Assessment assess(const Results& run, const std::filesystem::path& folder);

/// Whether a deficit in this metric fails the GPU.
bool can_fail(const MetricSpec& metric);

/// The percent of its peers' speed under which a figure is failed or slow.
double least_percent_of_peers(const MetricSpec& metric);

std::string_view name_of(Verdict verdict);
std::string_view name_of(Standing standing);

}  // namespace warpgauge
