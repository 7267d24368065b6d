#include <cub/device/device_reduce.cuh>
#include <map>
#include <numeric>

#include "kit/program/memory_room.hpp"
#include "kit/program/session.hpp"
#include "kit/program/timing.cuh"
#include "suites/global/checksum.cuh"
#include "suites/global/kernels.cuh"

namespace warpgauge {
namespace global_suite {
namespace {

struct Bench {
  explicit Bench(std::size_t bytes) : source(bytes / 8), target(bytes / 8) {
    fill_random(source, kSeed);
  }

  template <class Tile>
  [[nodiscard]] unsigned blocks() const {
    return static_cast<unsigned>(source.bytes() / Tile::kTileBytes);
  }

  /// Times work that writes `target`, which starts out wrong in every word.
  Samples time_writes(const Planned& planned, const std::function<void()>& enqueue) const {
    fill_random(target, kSeed + 1);
    return time_on_gpu(stream, planned.count, enqueue);
  }

  Words source, target;
  Stream stream;
};

template <class T>
T* as(const Words& words) {
  return reinterpret_cast<T*>(words.get());
}

void require_checksum(const Planned& planned, std::uint32_t found, std::uint32_t expected) {
  if (found == expected) return;
  throw WrongAnswer{label_of(planned.name, planned.at) + " gave the checksum " +
                    std::to_string(found) + " in place of " + std::to_string(expected)};
}

template <class Tile>
Samples time_read(const Bench& bench, const Planned& planned) {
  using Operand = typename Tile::Type;
  const DeviceBuffer<std::uint32_t> counters{kCounters * kCounterStride};
  counters.fill_bytes(0);
  std::uint32_t launches = 0;
  Samples samples = time_on_gpu(bench.stream, planned.count, [&] {
    read_kernel<Tile><<<bench.blocks<Tile>(), Tile::kThreads, 0, bench.stream>>>(
        as<Operand>(bench.source), counters.get());
    ++launches;
  });
  const std::vector<std::uint32_t> sums = counters.download();
  require_checksum(
      planned, std::accumulate(sums.begin(), sums.end(), 0U),
      launches * random_checksum(bench.source.size(), kSeed, std::min<int>(sizeof(Operand), 4)));
  return samples;
}

template <class Tile>
Samples time_write(const Bench& bench, const Planned& planned) {
  using Operand = typename Tile::Type;
  Samples samples = bench.time_writes(planned, [&] {
    write_kernel<Tile><<<bench.blocks<Tile>(), Tile::kThreads, 0, bench.stream>>>(
        as<Operand>(bench.target), kSeed);
  });
  require_none_wrong(
      planned,
      count_not_written(bench.target, kSeed, {sizeof(Operand), Tile::kThreads, Tile::kTileBytes}));
  return samples;
}

template <class Tile>
Samples time_copy(const Bench& bench, const Planned& planned) {
  using Operand = typename Tile::Type;
  Samples samples = bench.time_writes(planned, [&] {
    copy_kernel<Tile><<<bench.blocks<Tile>(), Tile::kThreads, 0, bench.stream>>>(
        as<Operand>(bench.target), as<Operand>(bench.source));
  });
  // Lines that the copy asked L2 to keep must not outlast it. Older GPUs have none, and refuse.
  cudaCtxResetPersistingL2Cache();
  cudaGetLastError();
  require_none_wrong(planned, count_not_random(bench.target.get(), bench.target.size(), kSeed));
  return samples;
}

Samples time_vendor_read(const Bench& bench, const Planned& planned) {
  const DeviceBuffer<std::uint32_t> sum{1};
  sum.fill_bytes(0);
  std::size_t scratch_bytes = 0;
  const auto reduce = [&](void* scratch) {
    require_success(
        cub::DeviceReduce::Sum(scratch, scratch_bytes, as<const std::uint32_t>(bench.source),
                               sum.get(), bench.source.bytes() / 4, bench.stream),
        "cub::DeviceReduce::Sum");
  };
  reduce(nullptr);
  const DeviceBuffer<std::byte> scratch{scratch_bytes};
  Samples samples = time_on_gpu(bench.stream, planned.count, [&] { reduce(scratch.get()); });
  require_checksum(planned, sum.download().front(), random_checksum(bench.source.size(), kSeed, 4));
  return samples;
}

Samples time_vendor_write(const Bench& bench, const Planned& planned) {
  Samples samples = bench.time_writes(planned, [&] {
    require_success(cudaMemsetAsync(bench.target.get(), 0x5a, bench.target.bytes(), bench.stream),
                    "cudaMemsetAsync");
  });
  require_none_wrong(planned, count_not_equal(bench.target, 0x5a5a5a5a5a5a5a5a));
  return samples;
}

Samples time_vendor_copy(const Bench& bench, const Planned& planned) {
  Samples samples = bench.time_writes(planned, [&] {
    require_success(cudaMemcpyAsync(bench.target.get(), bench.source.get(), bench.source.bytes(),
                                    cudaMemcpyDeviceToDevice, bench.stream),
                    "cudaMemcpyAsync");
  });
  require_none_wrong(planned, count_not_random(bench.target.get(), bench.target.size(), kSeed));
  return samples;
}

using Variant = Samples (*)(const Bench&, const Planned&);
/// By the series' name and the size of its operand in bytes, which is 0 for the vendor's.
using Variants = std::map<std::pair<std::string, std::int64_t>, Variant>;

template <class... Operand>
Variants variants_for() {
  return {{{"read", sizeof(Operand)}, time_read<ReadTiling<Operand>>}...,
          {{"write", sizeof(Operand)}, time_write<WriteTiling<Operand>>}...,
          {{"copy", sizeof(Operand)}, time_copy<CopyTiling<Operand>>}...,
          {{"vendor_read", 0}, time_vendor_read},
          {{"vendor_write", 0}, time_vendor_write},
          {{"vendor_copy", 0}, time_vendor_copy}};
}

}  // namespace
}  // namespace global_suite

void measure_gpu(Session& session) {
  using namespace global_suite;
  const std::int64_t bytes =
      session.is_trial() ? 16 * kMiB : session.workload().front().work.at("buffer_bytes");
  require_room_past_l2(session.device(), 2 * bytes);
  const Bench bench(bytes);
  const Variants variants =
      variants_for<std::uint8_t, std::uint16_t, std::uint32_t, uint2, uint4>();
  for (const Planned& planned : session.workload()) {
    const std::int64_t operand_bytes = planned.at.empty() ? 0 : planned.at.at("operand_bytes");
    session.log(planned, variants.at({planned.name, operand_bytes})(bench, planned));
  }
}

}  // namespace warpgauge
