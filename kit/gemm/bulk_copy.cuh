// Hopper's bulk copy engine (TMA), and the barriers in shared memory on which its copies complete.
// Addresses of 32 bits are in shared memory.
#pragma once

#include <cstdint>

#include "kit/gemm/product.hpp"

namespace warpgauge::gemm {

inline constexpr int kBarrierBytes = 8;

/// True in one thread of the warp. The compiler knows that, and makes shorter code for its copies.
__device__ inline bool is_elected() {
  std::uint32_t elected;
  asm volatile("{.reg .pred p; elect.sync _|p, 0xffffffff; selp.b32 %0, 1, 0, p;}" : "=r"(elected));
  return elected != 0;
}

__device__ inline void init_barrier(std::uint32_t barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

/// Waits until the barrier has left the phase of this parity.
__device__ inline void wait_at(std::uint32_t barrier, std::uint32_t parity) {
  std::uint32_t passed;
  do {
    asm volatile(
        "{.reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
        " selp.b32 %0, 1, 0, p;}"
        : "=r"(passed)
        : "r"(barrier), "r"(parity)
        : "memory");
  } while (passed == 0);
}

/// Arrives, and makes the phase last until copies of this many bytes have landed as well.
__device__ inline void expect_bytes(std::uint32_t barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
               : "memory");
}

/// Arrives at the barrier that has this address in the given block of the cluster.
__device__ inline void arrive_in_block(std::uint32_t barrier, int block) {
  asm volatile(
      "{.reg .b32 remote; mapa.shared::cluster.u32 remote, %0, %1;"
      " mbarrier.arrive.shared::cluster.b64 _, [remote];}" ::"r"(barrier),
      "r"(block)
      : "memory");
}

__device__ inline void sync_cluster() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
}

/// Copies the map's box that starts at this row and column.
__device__ inline void load_box(std::uint32_t to, const CopyMaps::Map& map, int row, int column,
                                std::uint32_t barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      " [%0], [%1, {%2, %3}], [%4];" ::"r"(to),
      "l"(&map), "r"(column), "r"(row), "r"(barrier)
      : "memory");
}

/// Likewise, with one read of L2, into both blocks of the cluster.
__device__ inline void load_box_for_both(std::uint32_t to, const CopyMaps::Map& map, int row,
                                         int column, std::uint32_t barrier) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
      ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;" ::"r"(to),
      "l"(&map), "r"(column), "r"(row), "r"(barrier), "h"(std::uint16_t{0b11})
      : "memory");
}

/// Results are not read again, so they are the first to leave L2.
__device__ inline void store_box(const CopyMaps::Map& map, int row, int column,
                                 std::uint32_t from) {
  asm volatile(
      "{.reg .b64 policy; createpolicy.fractional.L2::evict_first.b64 policy, 1.0;"
      " cp.async.bulk.tensor.2d.global.shared::cta.bulk_group.L2::cache_hint"
      " [%0, {%1, %2}], [%3], policy; cp.async.bulk.commit_group;}" ::"l"(&map),
      "r"(column), "r"(row), "r"(from)
      : "memory");
}

/// Waits until no more than `kPending` of this thread's stores still read shared memory.
template <int kPending>
__device__ inline void wait_for_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(kPending) : "memory");
}

}  // namespace warpgauge::gemm
