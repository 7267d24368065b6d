#include "kit/gemm/checked_inputs.hpp"

#include <cmath>

#include "kit/program/failures.hpp"
#include "kit/spec/workload.hpp"

namespace warpgauge::gemm {

CheckedInputs::CheckedInputs(Element element, const Shape& shape)
    : element_(element),
      shape_(shape),
      a_(bytes_of(element, shape.rows, shape.depth)),
      b_(bytes_of(element, shape.columns, shape.depth)),
      reference_(static_cast<std::size_t>(shape.rows) * shape.columns),
      cells_(cell_count(shape)) {
  fill(a_.get(), a_.bytes(), element, Values::normal, kSeed);
  fill(b_.get(), b_.bytes(), element, Values::normal, kSeed + 1);
  compute_reference(a(), b(), element, shape, reference_.get(), cells_.get());
}

DeviceBuffer<char> CheckedInputs::new_output(Element output) const {
  DeviceBuffer<char> buffer{bytes_of(output, shape_.rows, shape_.columns)};
  // In every type this is NaN, or a number far beyond any result.
  buffer.fill_bytes(0x7f);
  return buffer;
}

std::int64_t CheckedInputs::checked_error_ppb(const void* results, Element output,
                                              const std::string& who) const {
  finish_gpu_work();
  compare_with_reference(results, output, element_, shape_, reference_.get(), cells_.get());
  std::uint64_t wrong = 0;
  double squared_errors = 0, squared_references = 0;
  for (const Cell& cell : cells_.download()) {
    wrong += cell.wrong_results;
    squared_errors += cell.squared_errors;
    squared_references += cell.squared_references;
  }
  if (wrong == 0) return std::llround(1e9 * std::sqrt(squared_errors / squared_references));
  throw WrongAnswer{who + " gave a wrong answer: " + std::to_string(wrong) + " of its " +
                    std::to_string(reference_.size()) +
                    " results differ from the reference; run the burn to find the faulty part"};
}

}  // namespace warpgauge::gemm
