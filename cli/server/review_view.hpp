// Submissions as a reviewer reads them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/verdict.hpp"
#include "server/review/summary.hpp"

namespace warpgauge::cli {

std::string queue_text(const std::vector<server::ReviewSummary>& summaries);
std::string queue_json(const std::vector<server::ReviewSummary>& summaries);

// The assessment is of a run that is still valid, against the published runs of its GPU.
std::string summary_text(const server::ReviewSummary& summary,
                         const std::optional<Assessment>& assessment);
std::string summary_json(const server::ReviewSummary& summary,
                         const std::optional<Assessment>& assessment);

}  // namespace warpgauge::cli
