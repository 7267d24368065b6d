#include <algorithm>
#include <cmath>

#include "kit/program/handles.cuh"
#include "kit/program/stopwatch.cuh"
#include "suites/cache/bandwidth_kernels.cuh"
#include "suites/cache/latency_kernels.cuh"
#include "support/numbers.hpp"
#include "support/statistics.hpp"

namespace warpgauge {
namespace cache_suite {
namespace {

using Words = std::vector<std::uint32_t>;
constexpr std::size_t kTileWords = kTileBytes / sizeof(std::uint32_t);

/// Shared memory and L1 are one store, which the driver divides for each kernel.
template <class Kernel>
void prefer_largest_l1(Kernel kernel) {
  require_success(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                       cudaSharedmemCarveoutMaxL1),
                  "cudaFuncSetAttribute");
}

/// Logs one chase on each of `planned.count` SMs, which are spread evenly over the GPU.
void log_chases(Session& session, const Planned& planned, const Chain& chain,
                const DeviceBuffer<ChaseReport>& report,
                const std::function<void(std::uint32_t sm)>& launch) {
  Samples cycles, ns;
  for (std::size_t sample = 0; sample < planned.count; ++sample) {
    const Lap lap = undisturbed([&] {
      report.fill_bytes(0);
      launch(sample * session.device().sm_count / planned.count);
      const ChaseReport found = report.download().front();
      if (found.end != chain.link_at(2 * kChaseSteps)) {
        throw WrongAnswer{label_of(planned.name, planned.at) +
                          " ended at the wrong link of its chain, on SM " +
                          std::to_string(found.sm)};
      }
      return found.lap;
    });
    cycles.push_back(lap.cycles);
    ns.push_back(lap.ns);
  }
  session.log(planned, std::move(cycles), {{"median_ns", std::llround(Statistics{ns}.median())}});
}

void measure_latencies(Session& session) {
  const auto blocks = static_cast<unsigned>(session.device().sm_count);
  const DeviceBuffer<ChaseReport> report{1};
  const Chain words{kSharedChainWords, kSeed};
  log_chases(
      session, session.planned("shared_chase").front(), words, report,
      [&](std::uint32_t sm) { chase_shared<<<blocks, kChaseThreads>>>(words, sm, report.get()); });

  Workload chases = session.planned("chase");
  if (session.is_trial()) chases.resize(3);
  const DeviceBuffer<Line> lines(chases.back().at.at("footprint_bytes") / kLineBytes);
  lines.fill_bytes(0);
  prefer_largest_l1(chase_global);
  for (const Planned& planned : chases) {
    const Chain chain(planned.at.at("footprint_bytes") / kLineBytes, kSeed);
    link_lines<<<(chain.links + kChaseThreads - 1) / kChaseThreads, kChaseThreads>>>(lines.get(),
                                                                                     chain);
    log_chases(session, planned, chain, report, [&](std::uint32_t sm) {
      chase_global<<<blocks, kChaseThreads>>>(lines.get(), chain, sm, report.get());
    });
  }
}

/// Random tiles on the GPU, with a copy on the host to check sums against.
class Tiles {
 public:
  explicit Tiles(std::size_t count) : words_(count * kTileWords), buffer_(words_.size()) {
    for (std::size_t index = 0; index < words_.size(); ++index)
      words_[index] = static_cast<std::uint32_t>(random_bits(kSeed, index));
    buffer_.upload(words_);
  }

  [[nodiscard]] const uint4* get() const { return reinterpret_cast<const uint4*>(buffer_.get()); }

  /// For each lane of a warp, the sum of its words in one pass over these tiles.
  [[nodiscard]] Words lane_sums(std::size_t first_tile, std::size_t count) const {
    Words sums(kWarpThreads);
    for (std::size_t word = 0; word < count * kTileWords; ++word)
      sums[word / 4 % kWarpThreads] += words_[first_tile * kTileWords + word];
    return sums;
  }

 private:
  Words words_;
  DeviceBuffer<std::uint32_t> buffer_;
};

void require_right_sums(const Planned& planned, std::size_t wrong_threads) {
  if (wrong_threads == 0) return;
  throw WrongAnswer{planned.name + " read wrong values in " + count_text(wrong_threads, "thread")};
}

/// The lap of the median block. If any block was moved to another SM, the launch does not count.
Lap median_lap(std::vector<Lap> laps) {
  const auto moved = std::ranges::find_if(laps, [](const Lap& lap) { return lap.moved; });
  if (moved != laps.end()) return *moved;
  std::ranges::sort(laps, {}, [](const Lap& lap) { return lap.cycles; });
  return laps[laps.size() / 2];
}

/// Times the same launches twice: with events, and in the SM's own cycles.
template <Level kLevel>
void measure_read_in_sm(Session& session, const Planned& in_ns, const Planned& in_cycles) {
  constexpr unsigned kThreads = kMostWarps * kWarpThreads;
  const auto blocks = static_cast<unsigned>(session.device().sm_count);
  const auto passes = static_cast<int>(session.is_trial() ? 2 : in_ns.work.at("passes"));
  const Tiles tiles{kSmTiles};
  const Words expected = tiles.lane_sums(0, kSmTiles);
  const DeviceBuffer<std::uint32_t> sums(blocks * kThreads);
  const DeviceBuffer<Lap> laps(blocks);
  const Stream stream;
  const auto launch = [&] {
    read_in_sm<kLevel>
        <<<blocks, kThreads, 0, stream>>>(tiles.get(), passes, 0, sums.get(), laps.get());
  };
  const auto check_and_clear_sums = [&] {
    const Words found = sums.download();
    std::size_t wrong = 0;
    for (std::size_t thread = 0; thread < found.size(); ++thread)
      wrong += found[thread] != passes * expected[thread % kWarpThreads];
    require_right_sums(in_ns, wrong);
    sums.fill_bytes(0);
  };

  sums.fill_bytes(0);
  Samples samples = time_on_gpu(stream, in_ns.count, launch);
  check_and_clear_sums();
  session.log(in_ns, std::move(samples));
  try {
    log_laps(session, in_cycles, [&] {
      launch();
      check_and_clear_sums();
      return median_lap(laps.download());
    });
  } catch (const Unsupported& preempted) {
    // A display can preempt every launch of a slow GPU. That need not cost the other figures.
    session.skip(in_cycles.name, preempted.what());
  }
}

void measure_read_l2(Session& session, const Planned& planned) {
  const auto size = [&](const char* key) { return static_cast<unsigned>(planned.work.at(key)); };
  const auto blocks = static_cast<unsigned>(session.device().sm_count);
  const unsigned warps = blocks * size("warps_per_sm");
  L2Work work{size("tiles_per_warp"), size("passes_per_turn"), size("turns")};
  if (session.is_trial()) work = {work.tiles_per_warp, 1, warps};
  const Tiles tiles{std::size_t{warps} * work.tiles_per_warp};
  const DeviceBuffer<std::uint32_t> taken{1};
  const DeviceBuffer<L2Share> shares(warps * kWarpThreads);
  const Stream stream;
  shares.fill_bytes(0);
  prefer_largest_l1(read_l2);  // Loads that bypass L1 still wait there for their data.
  Samples samples = time_on_gpu(
      stream, planned.count,
      [&] {
        read_l2<<<blocks, size("warps_per_sm") * kWarpThreads, 0, stream>>>(
            tiles.get(), work, taken.get(), shares.get());
      },
      [&] {
        require_success(cudaMemsetAsync(taken.get(), 0, taken.bytes(), stream), "cudaMemsetAsync");
      });

  const std::vector<L2Share> found = shares.download();
  std::size_t wrong = 0;
  std::uint64_t turns_of_all_threads = 0;
  for (std::size_t warp = 0; warp < warps; ++warp) {
    const Words expected = tiles.lane_sums(warp * work.tiles_per_warp, work.tiles_per_warp);
    for (std::size_t lane = 0; lane < kWarpThreads; ++lane) {
      const L2Share& share = found[warp * kWarpThreads + lane];
      wrong += share.sum != share.turns * work.passes_per_turn * expected[lane];
      turns_of_all_threads += share.turns;
    }
  }
  require_right_sums(planned, wrong);
  if (turns_of_all_threads != std::uint64_t{work.turns} * kWarpThreads)
    throw WrongAnswer{planned.name + " did not read the number of bytes that it was given"};
  session.log(planned, std::move(samples));
}

}  // namespace
}  // namespace cache_suite

void measure_gpu(Session& session) {
  using namespace cache_suite;
  const auto planned = [&](const char* name) { return session.planned(name).front(); };
  measure_latencies(session);
  measure_read_in_sm<Level::shared>(session, planned("shared_read"), planned("shared_read_cycles"));
  prefer_largest_l1(read_in_sm<Level::l1>);
  measure_read_in_sm<Level::l1>(session, planned("l1_read"), planned("l1_read_cycles"));
  measure_read_l2(session, planned("l2_read"));
}

}  // namespace warpgauge
