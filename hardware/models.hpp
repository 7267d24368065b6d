// What is known of a GPU by its name. A card that is not listed is still measured and judged, by
// the limits of its architecture.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "hardware/architectures.hpp"

namespace warpgauge {

/// How much of its architecture's tensor rates a model has.
enum class TensorCores {
  full,
  half_floats,  ///< GeForce: half the rate with 32-bit floating-point sums, all of it in INT8.
  half,
  unknown,
};

/// A model is recognised by words of its name. Its ranges cover all its editions.
struct Model {
  std::string_view words;
  std::string_view capability;
  std::int64_t least_sms = 0;
  std::int64_t most_sms = 0;
  std::int64_t least_memory_gb = 0;
  std::int64_t most_memory_gb = 0;
  std::int64_t least_bandwidth_gbs = 0;  ///< By the fingerprint's clock and bus.
  std::int64_t most_bandwidth_gbs = 0;   ///< 0 for a card that gets overclocked.
  bool server = false;                   ///< Built to run at full load in a server's airflow.
  TensorCores tensor_cores = TensorCores::unknown;
  int usual_nvlinks = 0;  ///< On a board with other GPUs. 0 where there is no usual number.
};

/// Null for a name that is not well known.
const Model* find_model(const Device& device);

/// This very card's tensor rates. Empty unless its name tells them: cards of one capability have
/// anything from a quarter of its rates to all of them.
std::optional<TensorRates> known_tensor_rates(const Device& device);

/// The PCIe lanes that the card is built with. NVML says 16 for many cards that have fewer.
std::int64_t lanes_of(const Gpu& gpu);

/// Whether the card is built to run at full load in a server's airflow.
bool is_server_card(const Device& device);

bool is_virtual(const Gpu& gpu);

/// Whether the GPU has fewer SMs or less memory than its well-known model, as a share of a card
/// has.
bool is_less_than_model(const Device& device);

/// Whether this is part of a well-known card, as under MPS or a memory quota: it has the model's
/// bus, and less of its SMs or memory.
bool is_share_of_card(const Gpu& gpu);

/// Whether this is a slice or a virtual GPU, which has the whole card's name and part of its SMs.
bool may_be_partial(const Gpu& gpu);

}  // namespace warpgauge
