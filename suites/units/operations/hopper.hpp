// Hopper's own: the matrix instruction that a team issues together, and copies by a tensor map.
#pragma once

#include "suites/units/operations/movement.hpp"
#include "suites/units/operations/tensor.hpp"

#ifdef __CUDACC__
#include "suites/units/gpu/team_product.cuh"
#endif

namespace warpgauge::units_suite {

// clang-format off
/// Room for the sums, and for 32 bytes of B from each thread.
constexpr Shape team_shape(int most_words) {
  return {Group::tensor, Table::random, Seating::fixed, 2, 256, most_words};
}

struct WideTeamProduct {
  static constexpr Shape kShape = team_shape(64);
  OPERATIONS {
    CODE(wgmma_bf16_64x128, 64,
         TEAM_PRODUCT(in, 64, "n128k16.f32.bf16.bf16", ", 1, 1, 0", kBf16Bits));
  }
};

/// The instruction of our FP8 product.
struct WideFp8TeamProduct {
  static constexpr Shape kShape = team_shape(64);
  OPERATIONS {
    CODE(wgmma_e4m3_64x128, 64, TEAM_PRODUCT(in, 64, "n128k32.f32.e4m3.e4m3", ", 1, 1", kE4m3Bits));
  }
};

struct TeamProducts {
  static constexpr Shape kShape = team_shape(56);
  OPERATIONS {
    CODE(wgmma_bf16_64x64, 32,
         TEAM_PRODUCT(in, 32, "n64k16.f32.bf16.bf16", ", 1, 1, 0", kBf16Bits));
    CODE(wgmma_f16, 4, TEAM_PRODUCT(in, 4, "n8k16.f32.f16.f16", ", 1, 1, 0", kFp16Bits));
    CODE(wgmma_tf32, 4, TEAM_PRODUCT(in, 4, "n8k8.f32.tf32.tf32", ", 1, 1", kTf32Bits));
    CODE(wgmma_e4m3, 4, TEAM_PRODUCT(in, 4, "n8k32.f32.e4m3.e4m3", ", 1, 1", kE4m3Bits));
    CODE(wgmma_e5m2, 4, TEAM_PRODUCT(in, 4, "n8k32.f32.e5m2.e5m2", ", 1, 1", kE5m2Bits));
    CODE(wgmma_s8, 4, TEAM_PRODUCT(in, 4, "n8k32.s32.s8.s8", "", kAllBits));
    OP128(mma_f64_16x8, FACTORS("0x807fffff", "0x3f800000")
          " .reg .b64 V, W; mov.b64 T, {b, x1}; mov.b64 U, {c, x3}; mov.b64 R, {a, y1};"
          " mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
          " {T, U, V, W}, {T, U}, {R}, {R, T, U, R};"
          " add.u64 T, T, V; add.u64 U, U, W; mov.b64 {r, s}, T; mov.b64 {t, u}, U;");
  }
};

#define LOAD_BOX "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes"
/// The maps' swizzle moves the pieces of 16 bytes within each line of 64.
#define SWIZZLED(lane) ((lane) ^ (lane) / 8)

struct MappedCopies {
  static constexpr Shape kShape{Group::movement, Table::random, Seating::fixed, 1};
  OPERATIONS {
    OP128(mapped_load, AWAIT_COPY(LOAD_BOX " [warp], [maps, {0, 0, row_number}], [barrier];"),
          loaded(row, 16 * SWIZZLED(lane), 16));
    OP128(mapped_multicast, "mov.b16 h, 1;"
          AWAIT_COPY(LOAD_BOX ".multicast::cluster"
                     " [warp], [maps, {0, 4, row_number}], [barrier], h;"),
          loaded(row, 256 + 16 * SWIZZLED(lane), 16));
    OP128(mapped_store, "add.u64 T, maps, 128;"
          COPY_OUT("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group"
                   " [T, {0, 0, warp_number}], [warp];"), stored_b_and_c(row, SWIZZLED(lane)));
  }
};
// clang-format on

using HopperBatches = Batches<WideTeamProduct, WideFp8TeamProduct, TeamProducts, MappedCopies>;

}  // namespace warpgauge::units_suite
