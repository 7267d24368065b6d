// The portable product without asynchronous copies: each thread carries its part of the next stage
// in registers while the present one is multiplied. It is for GPUs before Ampere, and for FP32 and
// FP64 on any GPU. In FP64 a tile has half as many columns, in the same registers.
#pragma once

#include <type_traits>

#include "kit/gemm/mma.cuh"
#include "kit/gemm/output.cuh"
#include "kit/gemm/portable_stage.cuh"

namespace warpgauge::gemm::portable {

inline constexpr int kPlainRows = kPlainTiling.tall_rows;

template <class Chunk>
__device__ inline Chunk chunk_of(const char* stage, int row, int chunk) {
  return *reinterpret_cast<const Chunk*>(stage + chunk_offset(row, chunk));
}

__device__ inline void multiply_stage_on_volta(Sums<Element::fp16, kPlainRows>& sums,
                                               const char* stage) {
  using Layout = VoltaLayout<kWarpSide>;
#pragma unroll 1
  for (int chunk = 0; chunk < kRowChunks; ++chunk) {
    uint4 a[4], b[4];
#pragma unroll
    for (int part = 0; part < 4; ++part) {
      a[part] = chunk_of<uint4>(stage, warp_row<kPlainRows>() + part * 16 + Layout::a_row(), chunk);
      b[part] =
          chunk_of<uint4>(stage, kPlainRows + warp_column() + part * 16 + Layout::b_row(), chunk);
    }
#pragma unroll
    for (int tile = 0; tile < 16; ++tile)
      volta_mma_16x16(sums + tile * 8, {a[tile / 4].x, a[tile / 4].y},
                      {b[tile % 4].x, b[tile % 4].y});
#pragma unroll
    for (int tile = 0; tile < 16; ++tile)
      volta_mma_16x16(sums + tile * 8, {a[tile / 4].z, a[tile / 4].w},
                      {b[tile % 4].z, b[tile % 4].w});
  }
}

template <Element kElement>
__device__ inline void multiply_stage_on_turing(Sums<kElement, kPlainRows>& sums,
                                                const char* stage) {
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(stage));
#pragma unroll
  for (int slice = 0; slice < kSlices; ++slice) {
    Fragment a[4], b[4];
#pragma unroll
    for (int part = 0; part < 4; ++part) {
      load_fragment(a[part], address + a_offset<kPlainRows>(slice), part);
      load_fragment(b[part], address + b_offset<kPlainRows>(slice), part);
    }
#pragma unroll
    for (int column = 0; column < 8; ++column) {
#pragma unroll
      for (int turn = 0; turn < 4; ++turn) {
        // Going back and forth lets each instruction reuse an operand of the one before it.
        const int row = column % 2 == 0 ? turn : 3 - turn;
        mma_16x8<Family::turing, kElement>(sums + (row * 8 + column) * 4, a[row],
                                           b[column / 2] + column % 2 * 2);
      }
    }
  }
}

/// Adds the products of one chunk of a row of A and one of B.
__device__ inline void add_chunk(float& sum, float4 a, float4 b) {
  sum = fmaf(a.w, b.w, fmaf(a.z, b.z, fmaf(a.y, b.y, fmaf(a.x, b.x, sum))));
}

__device__ inline void add_chunk(double& sum, double2 a, double2 b) {
  sum = fma(a.y, b.y, fma(a.x, b.x, sum));
}

/// With plain multiply-adds, into sums that are laid out like those of the tensor cores.
template <Element kElement>
__device__ inline void multiply_stage_plainly(Sums<kElement, kPlainRows>& sums, const char* stage) {
  using Chunk = std::conditional_t<kElement == Element::fp64, double2, float4>;
  constexpr int kColumns = kWarpSide / kWordsPerSum<kElement>;
  using Layout = MmaLayout<kColumns>;
  const int first_b_row = warp_column() / kWordsPerSum<kElement> + Layout::column(0);
#pragma unroll 1
  for (int chunk = 0; chunk < kRowChunks; ++chunk) {
    Chunk a[8];
#pragma unroll
    for (int row = 0; row < 8; ++row)
      a[row] = chunk_of<Chunk>(stage, warp_row<kPlainRows>() + Layout::row(0) + row * 8, chunk);
#pragma unroll
    for (int column = 0; column < kColumns / 4; ++column) {
      const int b_row = first_b_row + column / 2 * 8 + column % 2;
      const auto b = chunk_of<Chunk>(stage, kPlainRows + b_row, chunk);
#pragma unroll
      for (int row = 0; row < 8; ++row) {
        add_chunk(sums[row / 2 * kColumns / 2 + column / 2 * 4 + row % 2 * 2 + column % 2], a[row],
                  b);
      }
    }
  }
}

/// With the tensor cores. ldmatrix would tear the values apart, so each lane loads its own.
__device__ inline void multiply_stage_in_fp64(Sums<Element::fp64, kPlainRows>& sums,
                                              const char* stage) {
#if __CUDA_ARCH__ == 900
  constexpr Family kInstruction = Family::hopper;
#else
  constexpr Family kInstruction = Family::ampere;
#endif
  const int lane = threadIdx.x % 32;
#pragma unroll 1
  for (int chunk = 0; chunk < kRowChunks; chunk += 2) {
    const auto value_of = [&](int first_row) {
      return chunk_of<uint2>(stage + lane % 2 * 8, first_row + lane / 4, chunk + lane % 4 / 2);
    };
#pragma unroll
    for (int tile = 0; tile < 16; ++tile) {
      const uint2 upper = value_of(warp_row<kPlainRows>() + tile / 4 * 16);
      const uint2 lower = value_of(warp_row<kPlainRows>() + tile / 4 * 16 + 8);
      const uint2 of_b = value_of(kPlainRows + warp_column() / 2 + tile % 4 * 8);
      const std::uint32_t a[]{upper.x, lower.x, upper.y, lower.y}, b[]{of_b.x, of_b.y};
      mma_16x8<kInstruction, Element::fp64>(sums + tile * 4, a, b);
    }
  }
}

template <Family kFamily, Element kElement>
__device__ inline void multiply_stage(Sums<kElement, kPlainRows>& sums, const char* stage) {
  if constexpr (kFamily == Family::fp32) {
    multiply_stage_plainly<kElement>(sums, stage);
  } else if constexpr (kElement == Element::fp64) {
    multiply_stage_in_fp64(sums, stage);
  } else if constexpr (kFamily == Family::volta) {
    multiply_stage_on_volta(sums, stage);
  } else {
    multiply_stage_on_turing<kElement>(sums, stage);
  }
}

template <Family kFamily, Element kElement, class Output>
__device__ inline void sum_through_registers(Sums<kElement, kPlainRows>& sums,
                                             Source<kPlainRows> source, int steps, char* stages,
                                             const Output& output) {
#pragma unroll 1
  for (int step = 0; step <= steps; ++step, source.advance()) {
    if (threadIdx.x < 32) pace(output);
    uint4 next[kCopies<kPlainRows>];
    if (step < steps) {
#pragma unroll
      for (int copy = 0; copy < kCopies<kPlainRows>; ++copy)
        next[copy] = __ldg(reinterpret_cast<const uint4*>(source.from(copy)));
    }
    if (step > 0)
      multiply_stage<kFamily, kElement>(sums, stages + (step - 1) % 2 * kStageBytes<kPlainRows>);
    if (step < steps) {
#pragma unroll
      for (int copy = 0; copy < kCopies<kPlainRows>; ++copy)
        *reinterpret_cast<uint4*>(stages + step % 2 * kStageBytes<kPlainRows> + source.to(copy)) =
            next[copy];
    }
    __syncthreads();
  }
}

}  // namespace warpgauge::gemm::portable
