// Submissions as a reviewer reads them.
#pragma once

#include <string>
#include <vector>

#include "server/review/summary.hpp"

namespace warpgauge::cli {

std::string queue_text(const std::vector<server::ReviewSummary>& summaries);
std::string queue_json(const std::vector<server::ReviewSummary>& summaries);

std::string summaries_text(const std::vector<server::ReviewSummary>& summaries);
/// The first summary as the whole document or, `as_list`, all of them under `submissions`.
std::string summaries_json(const std::vector<server::ReviewSummary>& summaries, bool as_list);

/// Each mark with its evidence, under a caption. Empty without marks.
std::string marks_text(const server::ReviewSummary& summary);

}  // namespace warpgauge::cli
