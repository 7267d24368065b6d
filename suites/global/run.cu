#include <cub/device/device_reduce.cuh>
#include <numeric>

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
  require_none_wrong(planned, count_not_random(bench.target.get(), bench.target.size(), kSeed));
  return samples;
}

template <class Operand>
Samples time_operand(const Bench& bench, const Planned& planned) {
  if (planned.name == "read") return time_read<ReadTiling<Operand>>(bench, planned);
  if (planned.name == "write") return time_write<WriteTiling<Operand>>(bench, planned);
  return time_copy<CopyTiling<Operand>>(bench, planned);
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

Samples time_series(const Bench& bench, const Planned& planned) {
  if (planned.name == "vendor_read") return time_vendor_read(bench, planned);
  if (planned.name == "vendor_write") return time_vendor_write(bench, planned);
  if (planned.name == "vendor_copy") return time_vendor_copy(bench, planned);
  switch (planned.at.at("operand_bytes")) {
    case 1:
      return time_operand<std::uint8_t>(bench, planned);
    case 2:
      return time_operand<std::uint16_t>(bench, planned);
    case 4:
      return time_operand<std::uint32_t>(bench, planned);
    case 8:
      return time_operand<uint2>(bench, planned);
    default:
      return time_operand<uint4>(bench, planned);
  }
}

}  // namespace
}  // namespace global_suite

void measure_gpu(Session& session) {
  const global_suite::Bench bench(session.workload().front().work.at("buffer_bytes"));
  for (const Planned& planned : session.workload())
    session.log(planned, time_series(bench, planned));
}

}  // namespace warpgauge
