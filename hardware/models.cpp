#include "hardware/models.hpp"

#include <algorithm>
#include <array>

#include "hardware/identity.hpp"
#include "hardware/limits.hpp"
#include "support/text.hpp"

namespace warpgauge {
namespace {

using enum TensorCores;

// The first match counts, so a longer name stands before the one that it contains.
// clang-format off
constexpr auto kModels = std::to_array<Model>({
  // words          capability    SMs       GB        GB/s     server tensor    NVLinks
  {"p100",             "6.0",  56,  56,  12,  16,  540,  740, true,  unknown,      0},
  {"v100",             "7.0",  80,  80,  16,  32,  820, 1140, true,  full,         0},
  {"t4",               "7.5",  40,  40,  16,  16,  300,  330, true,  full,         0},
  {"rtx-2080-ti",      "7.5",  68,  68,  11,  24,  600,    0, false, half_floats,  0},
  {"a100",             "8.0",  96, 124,  32,  96, 1500, 2500, true,  full,        12},
  {"a30",              "8.0",  56,  56,  24,  24,  900,  940, true,  full,         0},
  {"a10g",             "8.6",  80,  80,  24,  24,  580,  610, true,  unknown,      0},
  {"a10",              "8.6",  72,  72,  24,  24,  580,  610, true,  full,         0},
  {"a40",              "8.6",  84,  84,  48,  48,  680,  700, true,  full,         0},
  {"rtx-a6000",        "8.6",  84,  84,  48,  48,  700,    0, false, full,         0},
  {"rtx-3060",         "8.6",  28,  38,   6,  12,  230,    0, false, half_floats,  0},
  {"rtx-3090",         "8.6",  82,  84,  24,  48,  900,    0, false, half_floats,  0},
  {"l4",               "8.9",  58,  60,  24,  24,  290,  310, true,  full,         0},
  {"l40",              "8.9", 142, 142,  48,  48,  840,  870, true,  half,         0},
  {"l40s",             "8.9", 142, 142,  48,  48,  840,  870, true,  full,         0},
  {"rtx-6000-ada",     "8.9", 142, 142,  48,  48,  900,    0, false, full,         0},
  {"rtx-4090-laptop",  "8.9",  76,  76,  16,  16,  430,    0, false, half_floats,  0},
  {"rtx-4090-d",       "8.9", 114, 114,  24,  48,  980,    0, false, half_floats,  0},
  {"rtx-4090",         "8.9", 128, 128,  24,  48,  980,    0, false, half_floats,  0},
  {"h100-80gb-hbm3",   "9.0", 132, 132,  80,  80, 3200, 3400, true,  full,        18},
  {"h100-pcie",        "9.0", 114, 114,  80,  80, 1950, 2100, true,  full,         0},
  {"h100",             "9.0", 114, 132,  64,  96, 1950, 4100, true,  full,        18},
  {"h200",             "9.0", 132, 132, 141, 144, 4600, 5000, true,  full,        18},
  {"gh200",            "9.0", 132, 132,  96, 144, 3900, 5000, true,  full,         0},
  {"b200",            "10.0", 144, 160, 180, 192, 7400, 8300, true,  full,        18},
  {"rtx-5090-laptop", "12.0",  82,  82,  24,  24,  700,    0, false, half_floats,  0},
  {"rtx-5090-d",      "12.0", 170, 170,  24,  32, 1300,    0, false, unknown,      0},
  {"rtx-5090",        "12.0", 170, 170,  24,  32, 1700,    0, false, half_floats,  0},
  {"gb10",            "12.1",  48,  48,  96, 128,    0,    0, false, unknown,      0},
});
// clang-format on

struct NarrowCard {
  std::string_view words;
  std::int64_t lanes = 0;
};

constexpr auto kNarrowCards = std::to_array<NarrowCard>({{"gt-1030", 4},
                                                         {"mx150", 4},
                                                         {"mx250", 4},
                                                         {"mx350", 4},
                                                         {"mx450", 4},
                                                         {"mx550", 4},
                                                         {"mx570", 4},
                                                         {"laptop", 8},
                                                         {"rtx-2050", 8},
                                                         {"rtx-3050", 8},
                                                         {"rtx-4060", 8},
                                                         {"rtx-5050", 8},
                                                         {"rtx-5060", 8},
                                                         {"rtx-a400", 8},
                                                         {"rtx-a1000", 8},
                                                         {"rtx-2000-ada", 8},
                                                         {"a2", 8}});

struct Brand {
  std::string_view words;
};

constexpr auto kDesktopBrands = std::to_array<Brand>({{"geforce"}, {"quadro"}, {"rtx"}, {"titan"}});

/// The first row whose words stand in the GPU's name, or null.
template <class Row, std::size_t kCount>
const Row* find_by_name(const std::array<Row, kCount>& rows, const Device& device) {
  const std::string name = "-" + slugified(device.name) + "-";
  const auto* const row = std::ranges::find_if(rows, [&name](const Row& candidate) {
    return name.find("-" + std::string{candidate.words} + "-") != std::string::npos;
  });
  return row == rows.end() ? nullptr : row;
}

}  // namespace

const Model* find_model(const Device& device) {
  return find_by_name(kModels, device);
}

// A virtual machine may claim that a card has one lane, and no card that is not listed has under 8.
std::int64_t lanes_of(const Gpu& gpu) {
  const NarrowCard* const narrow = find_by_name(kNarrowCards, gpu);
  if (narrow != nullptr)
    return std::max(narrow->lanes, std::min<std::int64_t>(gpu.pcie_width.value_or(0), 16));
  return gpu.pcie_max_width == 8 ? 8 : 16;
}

// Data-centre chips have also been sold for desktops, as the TITAN V and Quadro GV100 were.
bool is_server_card(const Device& device) {
  if (const Model* const model = find_model(device)) return model->server;
  return nearest_architecture(device).market == Market::data_centre &&
         find_by_name(kDesktopBrands, device) == nullptr;
}

bool is_less_than_model(const Device& device) {
  const Model* const model = find_model(device);
  return model != nullptr &&
         (device.sm_count < model->least_sms || nominal_memory_gb(device) < model->least_memory_gb);
}

std::optional<TensorRates> known_tensor_rates(const Device& device) {
  const Model* const model = find_model(device);
  const Architecture* const architecture = find_architecture(device);
  if (model == nullptr || architecture == nullptr || architecture->rates_are_guessed ||
      model->tensor_cores == unknown) {
    return std::nullopt;
  }
  TensorRates rates = architecture->tensor;
  if (model->tensor_cores == full) return rates;
  for (int* rate : {&rates.fp16, &rates.bf16, &rates.tf32, &rates.fp8}) *rate /= 2;
  if (model->tensor_cores == half) rates.int8 /= 2;
  return rates;
}

// Virtual GPUs are named by profile, as in "A100-4C" or "L40S-12Q".
bool is_virtual(const Gpu& gpu) {
  const std::string last_word = split(slugified(gpu.name), '-').back();
  const bool named_by_profile =
      last_word.size() > 1 && parse_integer(last_word.substr(0, last_word.size() - 1)) &&
      std::string_view{"abcq"}.find(last_word.back()) != std::string_view::npos;
  return gpu.virtualization == "vgpu" || named_by_profile;
}

bool is_share_of_card(const Gpu& gpu) {
  if (!is_less_than_model(gpu) || may_be_partial(gpu)) return false;
  const std::optional<Limit> memory = limits_of(gpu).memory_gbs;
  return memory && memory->peak >= static_cast<double>(find_model(gpu)->least_bandwidth_gbs);
}

bool may_be_partial(const Gpu& gpu) {
  return mig_profile_of(gpu) || is_virtual(gpu);
}

}  // namespace warpgauge
