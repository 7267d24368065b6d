// What the client tells a member.
#pragma once

#include <string>

#include "schema/results.hpp"
#include "submit/client.hpp"

namespace warpgauge::submit {

/// What approval of this run would make public. The run must be fit for the record.
std::string disclosure_text(const RunTexts& run, const Results& results);

/// One line, such as "2026-01-31-0123456789ab: rejected: the GPU was busy".
std::string status_text(const SubmissionStatus& status);

}  // namespace warpgauge::submit
