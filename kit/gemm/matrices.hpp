// Random matrices, and the check of their product. The reference shares no code with the kernels
// that it checks, and uses no tensor core. All of these queue their work on the default stream.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kit/gemm/product.hpp"
#include "kit/program/random.hpp"

namespace warpgauge::gemm {

constexpr std::size_t bytes_of(Element element, std::size_t rows, std::size_t columns) {
  return rows * columns * bits_of(element) / 8;
}

enum class Values {
  normal,         ///< Normally distributed around 0. The deviation is 1, or 32 for INT8.
  whole_numbers,  ///< Those of whole_number(), whose sums are exact in every type.
};

/// From -3 to 3.
WARPGAUGE_ANYWHERE inline int whole_number(std::uint64_t seed, std::uint64_t index) {
  return static_cast<int>(random_bits(seed, index) % 7) - 3;
}

/// `bytes` is a multiple of 8.
void fill(void* matrix, std::size_t bytes, Element element, Values values, std::uint64_t seed);

/// Results are checked in square cells of this side, numbered row by row.
inline constexpr int kCellSide = 128;

constexpr std::size_t cell_count(const Shape& shape) {
  return static_cast<std::size_t>(shape.rows / kCellSide) * (shape.columns / kCellSide);
}

struct Cell {
  std::uint32_t reference_sm;  ///< Set by compute_reference.
  // Set by compare_with_reference:
  std::uint32_t wrong_results;
  float squared_errors;
  float squared_references;
};

/// The product in FP32, with plain multiply-adds.
void compute_reference(const void* a, const void* b, Element element, const Shape& shape,
                       float* reference, Cell* cells);

/// Counts the results that are further from the reference than rounding explains. NaN is wrong.
/// The inputs must have been normal values of the type `input`, or whole numbers with FP32 given.
void compare_with_reference(const void* results, Element output, Element input, const Shape& shape,
                            const float* reference, Cell* cells);

}  // namespace warpgauge::gemm
