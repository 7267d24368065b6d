#pragma once

#include "analysis/verdict.hpp"
#include "report/document.hpp"

namespace warpgauge {

Document assessment_document(const Assessment& assessment);

}  // namespace warpgauge
