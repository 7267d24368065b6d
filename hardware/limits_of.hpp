#pragma once

#include <optional>

#include "kit/spec/spec.hpp"
#include "schema/results.hpp"

namespace warpgauge {

/// The limits that follow from a fingerprint, by rules that name no card.
Limits limits_of(const Gpu& gpu);

Machine machine_of(const Fingerprint& fingerprint);
Machine machine_of(const Results& results);

/// The most that the hardware gives for this metric, in its unit. Empty unless the hardware's own
/// figure is known: this is what "percent of peak" refers to, and what charts draw as the limit.
std::optional<double> peak_of(const MetricSpec& metric, const Machine& machine);

/// GB/s in one direction of a PCIe link. Empty for a generation that this version does not know.
std::optional<double> pcie_gbs(std::int64_t generation, std::int64_t lanes);

}  // namespace warpgauge
