#pragma once

#include "schema/log.hpp"
#include "schema/results.hpp"

namespace warpgauge {

/// The results of a log, valid or not: the one place where samples become numbers. Throws
/// FormatError for a suite or revision that this version does not know.
Results derive(const Log& log, Credit credit = {});

}  // namespace warpgauge
