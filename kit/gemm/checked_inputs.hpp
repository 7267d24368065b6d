#pragma once

#include <string>

#include "kit/gemm/matrices.hpp"
#include "kit/program/handles.cuh"

namespace warpgauge::gemm {

/// Two matrices of normal random values, with their product as the reference computes it.
class CheckedInputs {
 public:
  /// The GPU is still at work on the reference when this returns.
  CheckedInputs(Element element, const Shape& shape);

  [[nodiscard]] const void* a() const { return a_.get(); }
  [[nodiscard]] const void* b() const { return b_.get(); }

  /// Room for a product, filled with a value that is wrong everywhere.
  [[nodiscard]] DeviceBuffer<char> new_output(Element output) const;

  /// Throws WrongAnswer, naming `who`, unless all results agree with the reference. Returns how
  /// far they are from it: the root mean square of the errors, in billionths of that of the
  /// results.
  std::int64_t checked_error_ppb(const void* results, Element output, const std::string& who) const;

 private:
  Element element_;
  Shape shape_;
  DeviceBuffer<char> a_, b_;
  DeviceBuffer<float> reference_;
  DeviceBuffer<Cell> cells_;
};

}  // namespace warpgauge::gemm
