// The keys of `Conditions::states` and `SuiteConditions::counters`. An absent key is unknown.
#pragma once

namespace warpgauge {

/// Each is 1 for yes and 0 for no, but for the number of NVLinks.
namespace state {

inline constexpr const char* kGpuLost = "gpu_lost";
inline constexpr const char* kRemapPending = "remap_pending";
inline constexpr const char* kRemapFailed = "remap_failed";
inline constexpr const char* kRetirementPending = "retirement_pending";
inline constexpr const char* kUncorrectedSinceBoot = "uncorrected_since_boot";
/// Others hold more memory than an idle GPU, or an idle desktop, does.
inline constexpr const char* kMemoryInUse = "memory_in_use";
inline constexpr const char* kNvlinksUp = "nvlinks_up";

}  // namespace state

namespace counter {

inline constexpr const char* kEccCorrected = "ecc_corrected";
inline constexpr const char* kEccUncorrected = "ecc_uncorrected";
inline constexpr const char* kRemappedRows = "remapped_rows";
inline constexpr const char* kRetiredPages = "retired_pages";
inline constexpr const char* kPcieReplays = "pcie_replays";
inline constexpr const char* kXidEvents = "xid_events";
/// With the Xid's number after it, as in "xid_79": the events of that one kind.
inline constexpr const char* kXidPrefix = "xid_";

}  // namespace counter

}  // namespace warpgauge
