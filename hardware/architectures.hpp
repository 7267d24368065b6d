// What every GPU of one compute capability has in common.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "schema/fingerprint.hpp"

namespace warpgauge {

/// Operations an SM and cycle on the plain units. One multiply-add is two operations.
struct PlainRates {
  int fp32 = 0;
  int fp64 = 0;
  int fp16 = 0;  ///< In packed pairs.
};

/// Dense operations an SM and cycle on the tensor cores, summing in 32 bits (64 for FP64). A type
/// that the tensor cores lack is 0.
struct TensorRates {
  int fp16 = 0;
  int bf16 = 0;
  int tf32 = 0;
  int fp8 = 0;
  int int8 = 0;
  int fp64 = 0;
  int fp4 = 0;
};

enum class Market {
  data_centre,  ///< Never overclocked, so its limits can be tight.
  mixed,        ///< Also sold as consumer cards, which boost and get overclocked.
  integrated,   ///< Shares the host's memory.
};

struct Architecture {
  int capability = 0;  ///< 90 for 9.0.
  std::string_view generation;
  Market market = Market::mixed;
  /// Ceilings: many cards have less of everything but FP32. See `Model::tensor_cores`.
  PlainRates plain;
  TensorRates tensor;
  /// The rates other than FP32 are guesses, with no data sheet or measurement behind them.
  bool rates_are_guessed = false;
  /// What an SM reads from shared memory or L1 in one cycle.
  int l1_bytes_per_clock = 0;
  /// The SMs of a green context come in multiples of this. Part of a workload: never change it.
  int partition_step_sms = 0;
  /// What a copy reaches over the PCIe generation of its day. Part of a workload: never change it.
  double usual_link_gbs = 0;
};

/// The compute capability as one number: 90 for "9.0", 121 for "12.1".
int capability_of(const Device& device);

/// Null for a capability that this version does not know.
const Architecture* find_architecture(const Device& device);

/// For sizing a workload on any GPU: its own row, or else the newest row that is older.
const Architecture& nearest_architecture(const Device& device);

/// Such as "Hopper". Empty for a capability that this version does not know.
std::optional<std::string> generation_of(const Device& device);

/// Whether the GPU has no memory of its own.
bool shares_host_memory(const Device& device);

}  // namespace warpgauge
