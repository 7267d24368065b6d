// The lists of GPUs and CPUs on the home page.
#pragma once

#include "site/render.hpp"

namespace warpgauge::site {

/// _hardware.html: each GPU with its main figures and its specifications, and each CPU.
View hardware_view(const Catalog& catalog);

}  // namespace warpgauge::site
