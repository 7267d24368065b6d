#include "hardware/models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "hardware/limits_of.hpp"
#include "support/text.hpp"

namespace warpgauge {
namespace {

/// A model is recognised by words of its name, and ranges cover all its editions.
struct Model {
  std::string_view words;
  std::string_view capability;
  std::int64_t least_sms;
  std::int64_t most_sms;
  std::int64_t least_memory_gb;
  std::int64_t most_memory_gb;
  std::int64_t most_bandwidth_gbs;  ///< By the fingerprint's own clock and bus. 0: not checked.
};

// The first match counts, so a longer name stands before the one that it contains.
constexpr std::array kModels{
    Model{"p100", "6.0", 56, 56, 12, 16, 740},
    Model{"v100", "7.0", 80, 80, 16, 32, 1140},
    Model{"t4", "7.5", 40, 40, 16, 16, 330},
    Model{"rtx-2080-ti", "7.5", 68, 68, 11, 24, 0},
    Model{"a100", "8.0", 96, 124, 32, 96, 2500},
    Model{"a30", "8.0", 56, 56, 24, 24, 940},
    Model{"a10g", "8.6", 80, 80, 24, 24, 610},
    Model{"a10", "8.6", 72, 72, 24, 24, 610},
    Model{"a40", "8.6", 84, 84, 48, 48, 700},
    Model{"rtx-a6000", "8.6", 84, 84, 48, 48, 0},
    Model{"rtx-3060", "8.6", 28, 38, 6, 12, 0},
    Model{"rtx-3090", "8.6", 82, 84, 24, 48, 0},
    Model{"l4", "8.9", 58, 60, 24, 24, 310},
    Model{"l40", "8.9", 142, 142, 48, 48, 870},
    Model{"l40s", "8.9", 142, 142, 48, 48, 870},
    Model{"rtx-6000-ada", "8.9", 142, 142, 48, 48, 0},
    Model{"rtx-4090-laptop", "8.9", 76, 76, 16, 16, 0},
    Model{"rtx-4090-d", "8.9", 114, 114, 24, 48, 0},
    Model{"rtx-4090", "8.9", 128, 128, 24, 48, 0},
    Model{"h100-80gb-hbm3", "9.0", 132, 132, 80, 80, 3400},
    Model{"h100-pcie", "9.0", 114, 114, 80, 80, 2100},
    Model{"h100", "9.0", 114, 132, 64, 96, 4100},
    Model{"h200", "9.0", 132, 132, 141, 144, 5000},
    Model{"gh200", "9.0", 132, 132, 96, 144, 5000},
    Model{"b200", "10.0", 144, 160, 180, 192, 8300},
    Model{"rtx-5090-laptop", "12.0", 82, 82, 24, 24, 0},
    Model{"rtx-5090", "12.0", 170, 170, 24, 32, 0},
    Model{"gb10", "12.1", 48, 48, 96, 128, 0},
};

/// A slice or virtual GPU carries the name of the whole, with part of its SMs. Virtual GPUs are
/// named by profile, as in "A100-4C" or "L40S-12Q".
bool may_be_partial(const Gpu& gpu) {
  const std::string last_word = split(slugified(gpu.name), '-').back();
  const bool named_by_profile =
      last_word.size() > 1 && parse_integer(last_word.substr(0, last_word.size() - 1)) &&
      std::string_view{"abcq"}.find(last_word.back()) != std::string_view::npos;
  return mig_profile_of(gpu) || gpu.virtualization == "vgpu" || named_by_profile;
}

}  // namespace

void check_known_gpu(const Gpu& gpu, Findings& findings) {
  const std::string name = "-" + slugified(gpu.name) + "-";
  const auto* const model = std::ranges::find_if(kModels, [&name](const Model& candidate) {
    return name.find(fmt::format("-{}-", candidate.words)) != std::string::npos;
  });
  if (model == kModels.end()) return;
  const auto mismatch = [&](const char* field, const std::string& expected, auto found) {
    findings.push_back({Code::name_mismatch, fmt::format("gpu.{}", field),
                        expected + " on " + gpu.name, fmt::to_string(found)});
  };
  if (gpu.compute_capability != model->capability) {
    mismatch("compute_capability", std::string{model->capability}, gpu.compute_capability);
  }
  const auto check_size = [&](const char* field, std::int64_t found, std::int64_t least,
                              std::int64_t most, const char* unit) {
    if (may_be_partial(gpu)) least = 1;
    if (least <= found && found <= most) return;
    mismatch(field,
             least == most ? fmt::format("{} {}", least, unit)
                           : fmt::format("{} to {} {}", least, most, unit),
             found);
  };
  check_size("sm_count", gpu.sm_count, model->least_sms, model->most_sms, "SMs");
  check_size("memory_bytes", nominal_memory_gb(gpu), model->least_memory_gb, model->most_memory_gb,
             "GB");
  const std::optional<Limit> memory = limits_of(gpu).memory_gbs;
  if (model->most_bandwidth_gbs != 0 && memory &&
      memory->peak > static_cast<double>(model->most_bandwidth_gbs)) {
    mismatch("memory_clock_khz", fmt::format("a bus of at most {} GB/s", model->most_bandwidth_gbs),
             fmt::format("{:.0f} GB/s", memory->peak));
  }
}

}  // namespace warpgauge
