// Loops of one matrix instruction, with nothing else in them. Operands are read from memory and no
// two instructions of an iteration do the same, so the compiler can drop none of them.
#pragma once

#include "kit/gemm/mma.cuh"
#include "kit/gemm/wgmma.cuh"
#include "kit/program/gpu_clocks.cuh"
#include "suites/tensor/loop.hpp"

namespace warpgauge::tensor_suite {

using gemm::Element;
using gemm::Family;
using gemm::SumOf;

/// Reports the time from when the block's first warp starts `work` until its last has finished.
template <class Work>
__device__ inline void time_block(BlockReport& report, Work work) {
  __syncthreads();
  const std::uint32_t first_sm = sm_id();
  const std::int64_t start_ns = gpu_now_ns();
  const std::int64_t first_cycle = clock64();
  __syncthreads();
  work();
  __syncthreads();
  const std::int64_t cycles = clock64() - first_cycle;
  if (threadIdx.x != 0) return;
  report.cycles = cycles;
  report.start_ns = start_ns;
  report.end_ns = gpu_now_ns();
  report.first_sm = first_sm;
  report.last_sm = sm_id();
}

// Adding zero turns a negative zero into the positive one that the host expects.
__device__ inline std::uint64_t bits_of_sum(float sum) {
  return __float_as_uint(sum + 0.0F);
}
__device__ inline std::uint64_t bits_of_sum(double sum) {
  return __double_as_longlong(sum + 0.0);
}
__device__ inline std::uint64_t bits_of_sum(int sum) {
  return static_cast<std::uint32_t>(sum);
}

/// Sums 2i and 2i + 1 are the results at `index_of(i)` and after it.
template <class Sum, int kCount, class IndexOf>
__device__ inline void add_to_digest(BlockReport& report, Sum (&sums)[kCount], IndexOf index_of) {
  std::uint64_t digest = 0;
#pragma unroll
  for (int sum = 0; sum < kCount; ++sum)
    digest += digest_term(bits_of_sum(sums[sum]), index_of(sum / 2) + sum % 2);
  atomicAdd(&report.digest, digest);
}

/// Piece `part` of the four pieces of eight bytes in a row.
__device__ inline uint2 operand(const Loop& loop, int row, int part) {
  return static_cast<const uint2*>(loop.operands)[row * 4 + part];
}

template <Family kFamily, Element kElement>
__global__ void __launch_bounds__(kMmaLoop.copies * 32, 1) mma_loop(const Loop loop) {
  if constexpr (gemm::kIsCompiled<kFamily>) {
    using Layout = gemm::MmaLayout<kMmaLoop.columns>;
    std::uint32_t a[2][4], b[4][2];
#pragma unroll
    for (int eighth = 0; eighth < 4; ++eighth) {
      const int row = eighth * 8 + threadIdx.x % 32 / 4;
      const uint2 of_a = operand(loop, row, threadIdx.x % 4);
      const uint2 of_b = operand(loop, kMmaLoop.rows + row, threadIdx.x % 4);
      a[eighth / 2][eighth % 2] = of_a.x;
      a[eighth / 2][eighth % 2 + 2] = of_a.y;
      b[eighth][0] = of_b.x;
      b[eighth][1] = of_b.y;
    }
    SumOf<kElement> sums[32] = {};
    time_block(loop.reports[blockIdx.x], [&] {
#pragma unroll 1
      for (int iteration = 0; iteration < loop.iterations; ++iteration) {
#pragma unroll
        for (int tile = 0; tile < 8; ++tile)
          gemm::mma_16x8<kFamily, kElement>(sums + tile * 4, a[tile / 4], b[tile % 4]);
      }
    });
    add_to_digest(loop.reports[blockIdx.x], sums, [](int pair) {
      return Layout::row(pair) * kMmaLoop.columns + Layout::column(pair);
    });
  }
}

template <Family kFamily = Family::volta>
__global__ void __launch_bounds__(kMmaLoop.copies * 32, 1) volta_loop(const Loop loop) {
  if constexpr (gemm::kIsCompiled<kFamily>) {
    using Layout = gemm::VoltaLayout<kMmaLoop.columns>;
    uint2 a[2][4], b[2][4];
#pragma unroll
    for (int index = 0; index < 8; ++index) {
      const int half = index / 4, part = index % 4;
      a[half][part] = operand(loop, half * 16 + Layout::a_row(), part);
      b[half][part] = operand(loop, kMmaLoop.rows + half * 16 + Layout::b_row(), part);
    }
    float sums[32] = {};
    time_block(loop.reports[blockIdx.x], [&] {
#pragma unroll 1
      for (int iteration = 0; iteration < loop.iterations; ++iteration) {
#pragma unroll
        for (int index = 0; index < 16; ++index) {
          const int part = index / 4, tile = index % 4;
          gemm::volta_mma_16x16(sums + tile * 8, a[tile / 2][part], b[tile % 2][part]);
        }
      }
    });
    add_to_digest(loop.reports[blockIdx.x], sums, [](int pair) {
      return Layout::row(pair) * kMmaLoop.columns + Layout::column(pair);
    });
  }
}

template <Element kElement>
__global__ void __launch_bounds__(kWgmmaLoop.copies* gemm::kWarpgroupThreads, 1)
    wgmma_loop(const Loop loop) {
  const std::uint32_t a = gemm::aligned_shared_memory();
  const std::uint32_t b = a + kWgmmaLoop.rows * kWgmmaLoop.row_bytes;
  for (int chunk = threadIdx.x; chunk < (kWgmmaLoop.rows + kWgmmaLoop.columns) * 8;
       chunk += blockDim.x) {
    *static_cast<uint4*>(
        __cvta_shared_to_generic(a + gemm::swizzled_offset(chunk / 8, chunk % 8))) =
        static_cast<const uint4*>(loop.operands)[chunk];
  }
  gemm::publish_shared_memory();
  SumOf<kElement> sums[kWgmmaLoop.columns / 2];
  time_block(loop.reports[blockIdx.x], [&] {
#pragma unroll 1
    for (int iteration = 0; iteration < loop.iterations; ++iteration) {
      gemm::start_wgmma_group<kElement, kWgmmaLoop.columns>(sums, gemm::descriptor_of(a),
                                                            gemm::descriptor_of(b), iteration > 0);
      gemm::wait_for_wgmma<1>();
    }
    gemm::finish_wgmma(sums);
  });
  add_to_digest(loop.reports[blockIdx.x], sums, [](int pair) {
    return gemm::wgmma_row(pair) * kWgmmaLoop.columns + gemm::wgmma_column(pair);
  });
}

/// The host chooses the shared memory of a loop's launch.
template <Family kFamily, Element kElement>
gemm::Kernel loop_kernel() {
  if constexpr (kFamily == Family::volta) {
    return {reinterpret_cast<const void*>(volta_loop<>), kMmaLoop.copies * 32};
  } else if constexpr (kFamily == Family::hopper && kElement != Element::fp64) {
    return {reinterpret_cast<const void*>(wgmma_loop<kElement>),
            kWgmmaLoop.copies * gemm::kWarpgroupThreads};
  } else {
    return {reinterpret_cast<const void*>(mma_loop<kFamily, kElement>), kMmaLoop.copies * 32};
  }
}

}  // namespace warpgauge::tensor_suite
