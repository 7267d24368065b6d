#include "kit/gemm/matrices.hpp"
#include "kit/program/gpu_clocks.cuh"

namespace warpgauge::gemm {
namespace {

constexpr int kThreads = 256;
constexpr float kInt8Deviation = 32;

/// The fields of a floating-point type that is narrower than FP32.
struct Format {
  int exponent_bits;
  int mantissa_bits;

  __device__ int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  __device__ std::uint32_t sign() const { return 1U << (exponent_bits + mantissa_bits); }
};

__device__ Format format_of(Element element) {
  if (element == Element::fp4) return {2, 1};
  if (element == Element::fp8) return {4, 3};
  if (element == Element::fp16) return {5, 10};
  return element == Element::bf16 ? Format{8, 7} : Format{8, 10};
}

/// Rounds to the nearest. The value must be within the type's range.
__device__ std::uint64_t encode(Element element, float value) {
  if (element == Element::fp32) return __float_as_uint(value);
  if (element == Element::int8) return max(-127, min(127, __float2int_rn(value))) & 0xff;
  const Format format = format_of(element);
  const int exponent = max(ilogbf(value), 1 - format.bias());
  const std::uint32_t bits = (value < 0 ? format.sign() : 0) +
                             ((exponent + format.bias() - 1) << format.mantissa_bits) +
                             __float2int_rn(ldexpf(fabsf(value), format.mantissa_bits - exponent));
  return element == Element::tf32 ? bits << 13U : bits;
}

/// An infinity or NaN of FP16 becomes a number above 65504, which no check accepts either.
__device__ float decode(Format format, std::uint32_t bits) {
  const float size = __uint_as_float((bits & (format.sign() - 1)) << (23 - format.mantissa_bits)) *
                     __uint_as_float((254 - format.bias()) << 23);
  return (bits & format.sign()) != 0 ? -size : size;
}

__device__ float value_at(const void* matrix, Element element, std::size_t index) {
  switch (element) {
    case Element::fp4:
      return decode(format_of(element),
                    static_cast<const std::uint8_t*>(matrix)[index / 2] >> (index % 2 * 4));
    case Element::fp8:
      return decode(format_of(element), static_cast<const std::uint8_t*>(matrix)[index]);
    case Element::fp16:
    case Element::bf16:
      return decode(format_of(element), static_cast<const std::uint16_t*>(matrix)[index]);
    case Element::int8:
      return static_cast<const std::int8_t*>(matrix)[index];
    case Element::int32:
      return static_cast<float>(static_cast<const std::int32_t*>(matrix)[index]);
    case Element::fp64:
      return static_cast<float>(static_cast<const double*>(matrix)[index]);
    default:
      return static_cast<const float*>(matrix)[index];
  }
}

/// By the method of Box and Muller. Its size is always under 6, the largest value of FP4.
__device__ float normal_value(std::uint64_t random) {
  const float above_zero = static_cast<float>((random >> 40U) + 1) * 0x1p-24F;
  const float turn = static_cast<float>(random & 0xffffffU) * 0x1p-24F;
  return sqrtf(fabsf(2 * __logf(above_zero))) * __cosf(6.2831853F * turn);
}

__global__ void fill_words(std::uint64_t* words, std::size_t count, Element element, int bits,
                           Values values, std::uint64_t seed) {
  const std::size_t word = std::size_t{blockIdx.x} * kThreads + threadIdx.x;
  if (word >= count) return;
  std::uint64_t packed = 0;
  for (int part = 0; part < 64 / bits; ++part) {
    const std::size_t index = word * (64 / bits) + part;
    const std::uint64_t random = random_bits(seed, index);
    const bool is_normal = values == Values::normal;
    float value = is_normal ? normal_value(random) : static_cast<float>(whole_number(seed, index));
    if (element == Element::int8 && is_normal) value *= kInt8Deviation;
    if (element == Element::fp64) {
      // The bits that FP32 lacks are random too, since bits that never change save power.
      packed = __double_as_longlong(value) | (is_normal ? random_bits(seed, random) >> 35U : 0);
    } else {
      packed |= encode(element, value) << (part * bits);
    }
  }
  words[word] = packed;
}

/// A block computes a cell, and each thread 8 x 8 of it.
__global__ void __launch_bounds__(kThreads, 2)
    reference_product(const void* a, const void* b, Element element, Shape shape, float* reference,
                      Cell* cells) {
  constexpr int kDepth = 32;
  __shared__ __align__(16) float rows_of[2][kDepth][kCellSide + 4];
  const std::size_t top = blockIdx.y * kCellSide, left = blockIdx.x * kCellSide;
  // A thread has four rows and four columns in each half of the cell.
  const auto row_of = [](int own) { return own / 4 * 64 + threadIdx.x / 16 * 4 + own % 4; };
  const auto column_of = [](int own) { return own / 4 * 64 + threadIdx.x % 16 * 4 + own % 4; };
  float sums[8][8] = {};
  for (int start = 0; start < shape.depth; start += kDepth) {
#pragma unroll 2
    for (int row = threadIdx.x / kDepth; row < kCellSide; row += kThreads / kDepth) {
      const int depth = threadIdx.x % kDepth;
      rows_of[0][depth][row] = value_at(a, element, (top + row) * shape.depth + start + depth);
      rows_of[1][depth][row] = value_at(b, element, (left + row) * shape.depth + start + depth);
    }
    __syncthreads();
#pragma unroll 4
    for (int depth = 0; depth < kDepth; ++depth) {
#pragma unroll
      for (int own = 0; own < 64; ++own) {
        sums[own / 8][own % 8] +=
            rows_of[0][depth][row_of(own / 8)] * rows_of[1][depth][column_of(own % 8)];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int own = 0; own < 64; ++own) {
    reference[(top + row_of(own / 8)) * shape.columns + left + column_of(own % 8)] =
        sums[own / 8][own % 8];
  }
  if (threadIdx.x == 0) cells[blockIdx.y * gridDim.x + blockIdx.x].reference_sm = sm_id();
}

__global__ void compare_cells(const void* results, Element element, int columns,
                              const float* reference, float slack, Cell* cells) {
  // Rounding to BF16, the coarsest output, changes a result by up to half of this share.
  constexpr float kRoundingShare = 0x1p-7F;
  __shared__ float squares[2];
  if (threadIdx.x < 2) squares[threadIdx.x] = 0;
  std::uint32_t wrong = 0;
  float squared_errors = 0, squared_references = 0;
  for (int index = threadIdx.x; index < kCellSide * kCellSide; index += kThreads) {
    const std::size_t at = (std::size_t{blockIdx.y} * kCellSide + index / kCellSide) * columns +
                           blockIdx.x * kCellSide + index % kCellSide;
    const float error = fabsf(value_at(results, element, at) - reference[at]);
    wrong += __syncthreads_count(!(error <= slack + kRoundingShare * fabsf(reference[at])));
    squared_errors += error * error;
    squared_references += reference[at] * reference[at];
  }
  atomicAdd(&squares[0], squared_errors);
  atomicAdd(&squares[1], squared_references);
  __syncthreads();
  if (threadIdx.x != 0) return;
  Cell& cell = cells[blockIdx.y * gridDim.x + blockIdx.x];
  cell = {cell.reference_sm, wrong, squares[0], squares[1]};
}

dim3 grid_of_cells(const Shape& shape) {
  return dim3(shape.columns / kCellSide, shape.rows / kCellSide);
}

}  // namespace

void fill(void* matrix, std::size_t bytes, Element element, Values values, std::uint64_t seed) {
  const std::size_t words = bytes / 8;
  fill_words<<<(words + kThreads - 1) / kThreads, kThreads>>>(
      static_cast<std::uint64_t*>(matrix), words, element, bits_of(element), values, seed);
}

void compute_reference(const void* a, const void* b, Element element, const Shape& shape,
                       float* reference, Cell* cells) {
  reference_product<<<grid_of_cells(shape), kThreads>>>(a, b, element, shape, reference, cells);
}

void compare_with_reference(const void* results, Element output, Element input, const Shape& shape,
                            const float* reference, Cell* cells) {
  // Tensor cores cut off the last bits of each partial sum. This is far more than that adds up to,
  // and less than what the loss of one instruction's terms does to most results of a tile.
  constexpr float kShareOfTypicalResult = 1.0F / 64;
  const float typical_term = input == Element::int8 ? kInt8Deviation * kInt8Deviation : 1;
  const float slack = kShareOfTypicalResult * typical_term * sqrtf(static_cast<float>(shape.depth));
  compare_cells<<<grid_of_cells(shape), kThreads>>>(results, output, shape.columns, reference,
                                                    slack, cells);
}

}  // namespace warpgauge::gemm
