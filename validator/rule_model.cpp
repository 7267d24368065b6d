#include <fmt/format.h>

#include "hardware/identity.hpp"
#include "hardware/models.hpp"
#include "validator/rules.hpp"

namespace warpgauge {

void validate_model(const Gpu& gpu, Findings& findings) {
  const Model* const model = find_model(gpu);
  if (model == nullptr) return;
  const auto mismatch = [&](const char* field, const std::string& expected, const auto& found) {
    findings.push_back({Code::name_mismatch, fmt::format("gpu.{}", field),
                        expected + " on " + gpu.name, fmt::to_string(found)});
  };
  if (gpu.compute_capability != model->capability) {
    mismatch("compute_capability", std::string{model->capability}, gpu.compute_capability);
  }
  if (is_share_of_card(gpu)) {
    findings.push_back({Code::share_of_card, "gpu", "a whole " + gpu.name,
                        fmt::format("{} SMs and {} GB", gpu.sm_count, nominal_memory_gb(gpu))});
  }
  const auto validate_size = [&](const char* field, std::int64_t found, std::int64_t least,
                                 std::int64_t most, const char* unit) {
    if (may_be_partial(gpu) || is_share_of_card(gpu)) least = 1;
    if (least <= found && found <= most) return;
    mismatch(field,
             least == most ? fmt::format("{} {}", least, unit)
                           : fmt::format("{} to {} {}", least, most, unit),
             found);
  };
  validate_size("sm_count", gpu.sm_count, model->least_sms, model->most_sms, "SMs");
  validate_size("memory_bytes", nominal_memory_gb(gpu), model->least_memory_gb,
                model->most_memory_gb, "GB");
  const std::optional<Limit> memory = limits_of(gpu).memory_gbs;
  if (model->most_bandwidth_gbs != 0 && memory &&
      memory->peak > static_cast<double>(model->most_bandwidth_gbs)) {
    mismatch("memory_clock_khz", fmt::format("a bus of at most {} GB/s", model->most_bandwidth_gbs),
             fmt::format("{:.0f} GB/s", memory->peak));
  }
}

}  // namespace warpgauge
