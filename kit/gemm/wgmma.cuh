// Hopper's matrix instruction. Four warps, a warpgroup, multiply 64 rows by up to 256 columns
// straight from shared memory, and do not wait for the result. It needs the target sm_90a.
#pragma once

#include <cstdint>

#include "kit/gemm/product.hpp"

namespace warpgauge::gemm {

inline constexpr int kWarpgroupThreads = 128;
inline constexpr int kWarpgroupRows = 64;
/// One instruction takes this much of each row, whatever the type.
inline constexpr int kWgmmaRowBytes = 32;
/// Eight rows of 128 bytes: the pattern of the swizzle, to which a matrix must be aligned.
inline constexpr int kSwizzleBytes = 1024;

/// The first address of the block's dynamic shared memory at which a matrix can start.
__device__ inline std::uint32_t aligned_shared_memory() {
  extern __shared__ uint4 dynamic_shared[];
  const auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(dynamic_shared));
  return (address + kSwizzleBytes - 1) & ~(kSwizzleBytes - 1);
}

/// Where piece `chunk` of a row lies, if rows have eight pieces of 16 bytes. The swizzle spreads a
/// column over all banks.
__device__ inline std::uint32_t swizzled_offset(int row, int chunk) {
  return row * kHopperRowBytes + (chunk ^ (row % 8)) * 16;
}

/// The low word of a matrix's description for wgmma. It is linear in the address, so a kernel can
/// compute it once and then add `bytes / kDescribedBytes`.
inline constexpr int kDescribedBytes = 16;
__device__ inline std::uint32_t descriptor_of(std::uint32_t address) {
  return (address & 0x3ffff) / kDescribedBytes | 1U << 16U;
}

/// Adds the high word: the distance between groups of eight rows, and the swizzle.
__device__ inline std::uint64_t whole_descriptor(std::uint32_t low) {
  std::uint64_t whole;
  asm("mov.b64 %0, {%1, %2};"
      : "=l"(whole)
      : "r"(low), "n"(kSwizzleBytes / kDescribedBytes | 1U << 30U));
  return whole;
}

// PTX wants each register of the sums named. A narrow product leaves the last ones out.
// clang-format off
#define WARPGAUGE_NAMES_56 \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24," \
  "%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46," \
  "%47,%48,%49,%50,%51,%52,%53,%54,%55"
#define WARPGAUGE_NAMES_64 WARPGAUGE_NAMES_56 ",%56,%57,%58,%59,%60,%61,%62,%63"
#define WARPGAUGE_NAMES_120 WARPGAUGE_NAMES_64 \
  ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85," \
  "%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106," \
  "%107,%108,%109,%110,%111,%112,%113,%114,%115,%116,%117,%118,%119"
#define WARPGAUGE_NAMES_128 WARPGAUGE_NAMES_120 ",%120,%121,%122,%123,%124,%125,%126,%127"
#define WARPGAUGE_4(c, i) c(sums[i]), c(sums[i + 1]), c(sums[i + 2]), c(sums[i + 3])
#define WARPGAUGE_8(c, i) WARPGAUGE_4(c, i), WARPGAUGE_4(c, i + 4)
#define WARPGAUGE_32(c, i) \
  WARPGAUGE_8(c, i), WARPGAUGE_8(c, i + 8), WARPGAUGE_8(c, i + 16), WARPGAUGE_8(c, i + 24)
#define WARPGAUGE_HALF_WGMMA(columns, names) \
  asm volatile("{.reg .pred p; setp.ne.b32 p, %66, 0; wgmma.mma_async.sync.aligned.m64" columns \
               "k32.f32.e4m3.e4m3 {" names "}, %64, %65, p, 1, 1;}" \
               : WARPGAUGE_32("+f", 0), WARPGAUGE_32("+f", 32) \
               : "l"(a), "l"(b), "r"(accumulate))
#define WARPGAUGE_WGMMA_OF(shape_and_types, names, c, flags) \
  asm volatile("{.reg .pred p; setp.ne.b32 p, %130, 0; wgmma.mma_async.sync.aligned.m64" \
               shape_and_types " {" names "}, %128, %129, p" flags ";}" \
               : WARPGAUGE_32(c, 0), WARPGAUGE_32(c, 32), WARPGAUGE_32(c, 64), WARPGAUGE_32(c, 96) \
               : "l"(a), "l"(b), "r"(accumulate))
#define WARPGAUGE_WGMMA(types, c, flags) \
  if constexpr (kColumns == kTileColumns) { \
    WARPGAUGE_WGMMA_OF("n256" types, WARPGAUGE_NAMES_128, c, flags); \
  } else { \
    static_assert(kColumns == 240); \
    WARPGAUGE_WGMMA_OF("n240" types, WARPGAUGE_NAMES_120, c, flags); \
  }
// clang-format on

/// Starts `sums = A x transposed B`, or `+=` if `accumulate` is not 0.
template <Element kElement, int kColumns, class Sum>
__device__ inline void wgmma(Sum (&sums)[kTileColumns / 2], std::uint64_t a, std::uint64_t b,
                             int accumulate) {
  if constexpr (kElement == Element::fp16) {
    WARPGAUGE_WGMMA("k16.f32.f16.f16", "+f", ", 1, 1, 0, 0")
  } else if constexpr (kElement == Element::bf16) {
    WARPGAUGE_WGMMA("k16.f32.bf16.bf16", "+f", ", 1, 1, 0, 0")
  } else if constexpr (kElement == Element::tf32) {
    WARPGAUGE_WGMMA("k8.f32.tf32.tf32", "+f", ", 1, 1")
  } else if constexpr (kElement == Element::fp8) {
    WARPGAUGE_WGMMA("k32.f32.e4m3.e4m3", "+f", ", 1, 1")
  } else {
    static_assert(kElement == Element::int8);
    WARPGAUGE_WGMMA("k32.s32.s8.s8", "+r", "")
  }
}

/// The same for half of a tile's columns.
template <Element kElement, int kColumns>
__device__ inline void wgmma(float (&sums)[kTileColumns / 4], std::uint64_t a, std::uint64_t b,
                             int accumulate) {
  static_assert(kElement == Element::fp8);
  if constexpr (kColumns == kTileColumns / 2) {
    WARPGAUGE_HALF_WGMMA("n128", WARPGAUGE_NAMES_64);
  } else {
    static_assert(kColumns == 112);
    WARPGAUGE_HALF_WGMMA("n112", WARPGAUGE_NAMES_56);
  }
}

/// Starts the instructions for whole rows of 128 bytes, as one group. `a` and `b` are descriptors.
template <Element kElement, int kColumns, class Sum, int kCount>
__device__ inline void start_wgmma_group(Sum (&sums)[kCount], std::uint32_t a, std::uint32_t b,
                                         bool accumulate) {
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int byte = 0; byte < kHopperRowBytes; byte += kWgmmaRowBytes) {
    wgmma<kElement, kColumns>(sums, whole_descriptor(a + byte / kDescribedBytes),
                              whole_descriptor(b + byte / kDescribedBytes), accumulate || byte > 0);
  }
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

/// Waits until no more than `kPending` groups are unfinished.
template <int kPending>
__device__ inline void wait_for_wgmma() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kPending) : "memory");
}

/// Waits for all groups, and keeps the compiler from reading the sums any earlier.
template <class Sum, int kCount>
__device__ inline void finish_wgmma(Sum (&sums)[kCount]) {
  wait_for_wgmma<0>();
#pragma unroll
  for (int index = 0; index < kCount; ++index) {
    if constexpr (Sum(0.5) == 0) {
      asm volatile("" : "+r"(sums[index])::"memory");
    } else {
      asm volatile("" : "+f"(sums[index])::"memory");
    }
  }
}

/// Lets wgmma and the copy engine see what this thread has stored in shared memory.
__device__ inline void publish_shared_memory() {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

/// Where sums 2i and 2i + 1 of this thread lie among the warpgroup's results.
__device__ inline int wgmma_row(int pair) {
  return threadIdx.x % kWarpgroupThreads / 32 * 16 + threadIdx.x % 32 / 4 + pair % 2 * 8;
}
__device__ inline int wgmma_column(int pair) {
  return pair / 2 * 8 + threadIdx.x % 4 * 2;
}

}  // namespace warpgauge::gemm
