// Submissions as a reviewer reads them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/verdict.hpp"
#include "server/review/summary.hpp"

namespace warpgauge::cli {

std::string queue_text(const std::vector<server::Dossier>& dossiers);
std::string queue_json(const std::vector<server::Dossier>& dossiers);

// The assessment is of a run that is still valid, against the published runs of its GPU.
std::string dossier_text(const server::Dossier& dossier,
                         const std::optional<Assessment>& assessment);
std::string dossier_json(const server::Dossier& dossier,
                         const std::optional<Assessment>& assessment);

}  // namespace warpgauge::cli
