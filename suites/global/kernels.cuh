// The kernels of the global suite. A block covers one tile of the buffer, and its threads take
// turns through it: each access is coalesced, and no two of a thread's can be merged into a wider
// one.
#pragma once

#include <cstdint>
#include <cstring>

namespace warpgauge::global_suite {

/// The shape of a launch. Each thread issues all its accesses before it waits for any.
template <class Operand, int kBlockThreads, int kThreadBytes>
struct Tiling {
  using Type = Operand;
  static constexpr int kThreads = kBlockThreads;
  static constexpr int kOperands = kThreadBytes / sizeof(Operand);
  static constexpr int kWords = kThreadBytes / 4;
  static constexpr std::size_t kTileBytes = std::size_t{kThreads} * kThreadBytes;

  __device__ static std::size_t first_index() {
    return std::size_t{blockIdx.x} * (kThreads * kOperands) + threadIdx.x;
  }
};

// Reads must wait, so they need more in flight than writes: 64 bytes a thread at 4.8 TB/s. Tiles
// of 8 KiB and more keep clear of the rate at which blocks can start, some 1.7 a nanosecond.
template <class Operand>
using ReadTiling = Tiling<Operand, 256, (sizeof(Operand) < 4 ? 16 * sizeof(Operand) : 64)>;
template <class Operand>
using WriteTiling = Tiling<Operand, 512, 16>;
template <class Operand>
using CopyTiling = Tiling<Operand, (sizeof(Operand) == 16 ? 128 : 256), 16>;

/// Blocks add their checksums to this many counters, a cache line apart, so that none is contended.
inline constexpr unsigned kCounters = 256;
inline constexpr unsigned kCounterStride = 32;

__device__ inline std::uint32_t sum_of(std::uint32_t operand) {
  return operand;
}
__device__ inline std::uint32_t sum_of(uint2 operand) {
  return operand.x + operand.y;
}
__device__ inline std::uint32_t sum_of(uint4 operand) {
  return operand.x + operand.y + operand.z + operand.w;
}

__device__ inline std::uint32_t warp_sum(std::uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, value);
#else
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
#endif
}

/// Word `word` of what thread `thread` writes. Far cheaper than random_bits, as it is timed.
__device__ inline std::uint32_t written_word(std::uint32_t seed, std::uint32_t thread, int word) {
  const std::uint32_t mixed = (thread + seed) * 0x9e3779b1U;
  return (mixed ^ (mixed >> 15U)) * (0x85ebca6bU + 0x27d4eb2eU * word);
}

template <class Tile>
__global__ void __launch_bounds__(Tile::kThreads)
    read_kernel(const typename Tile::Type* __restrict__ source, std::uint32_t* counters) {
  source += Tile::first_index();
  std::uint32_t sum = 0;
#pragma unroll
  for (int turn = 0; turn < Tile::kOperands; ++turn) sum += sum_of(source[turn * Tile::kThreads]);
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) atomicAdd(&counters[blockIdx.x % kCounters * kCounterStride], sum);
}

template <class Tile>
__global__ void __launch_bounds__(Tile::kThreads)
    write_kernel(typename Tile::Type* __restrict__ target, std::uint32_t seed) {
  std::uint32_t words[Tile::kWords];
#pragma unroll
  for (int word = 0; word < Tile::kWords; ++word) {
    words[word] = written_word(seed, blockIdx.x * Tile::kThreads + threadIdx.x, word);
  }
  typename Tile::Type operands[Tile::kOperands];
  memcpy(operands, words, sizeof words);
  target += Tile::first_index();
#pragma unroll
  for (int turn = 0; turn < Tile::kOperands; ++turn) target[turn * Tile::kThreads] = operands[turn];
}

template <class Operand>
__device__ inline Operand load_to_copy(const Operand* source) {
  return *source;
}

#if __CUDA_ARCH__ == 900
/// With this hint L2 gives up the written lines first, and a copy is 1% faster. It is no reuse
/// from launch to launch: the gain is the same if each launch reads another buffer.
__device__ inline uint4 load_to_copy(const uint4* source) {
  uint4 operand;
  asm("{.reg .b64 policy; createpolicy.fractional.L2::evict_last.b64 policy, 1.0;"
      " ld.global.nc.L2::cache_hint.v4.b32 {%0, %1, %2, %3}, [%4], policy;}"
      : "=r"(operand.x), "=r"(operand.y), "=r"(operand.z), "=r"(operand.w)
      : "l"(source));
  return operand;
}
#endif

template <class Tile>
__global__ void __launch_bounds__(Tile::kThreads)
    copy_kernel(typename Tile::Type* __restrict__ target,
                const typename Tile::Type* __restrict__ source) {
  source += Tile::first_index();
  target += Tile::first_index();
  typename Tile::Type operands[Tile::kOperands];
#pragma unroll
  for (int turn = 0; turn < Tile::kOperands; ++turn)
    operands[turn] = load_to_copy(source + turn * Tile::kThreads);
#pragma unroll
  for (int turn = 0; turn < Tile::kOperands; ++turn) target[turn * Tile::kThreads] = operands[turn];
}

}  // namespace warpgauge::global_suite
