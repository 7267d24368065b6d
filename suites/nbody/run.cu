#include <algorithm>
#include <map>

#include "kit/program/handles.cuh"
#include "kit/program/session.hpp"
#include "kit/program/timing.cuh"
#include "suites/nbody/one_way.cuh"
#include "suites/nbody/symmetric.cuh"

namespace warpgauge {
namespace nbody_suite {
namespace {

constexpr int kThreads = 128;
/// A multiple of every tile, and more than constant memory holds at once.
constexpr std::size_t kTrialBodies = 4608;

std::size_t tiles_of(const Problem& problem, std::size_t tile_bodies) {
  if (problem.count % tile_bodies != 0) throw Error{"the bodies do not fill a kernel's tiles"};
  return problem.count / tile_bodies;
}

/// A block for each tile of targets and each slice of the range.
dim3 grid_of(std::size_t tiles, Range range, std::size_t slice_bodies) {
  return dim3(tiles, (range.end - range.begin + slice_bodies - 1) / slice_bodies);
}

/// Launches once for all sources, or once for each range that constant memory holds.
template <Broadcast kFrom, class Launch>
void for_each_range(const Problem& problem, cudaStream_t stream, Launch launch) {
  const std::size_t step = kFrom == Broadcast::constant ? kConstantBodies : problem.count;
  for (std::size_t first = 0; first < problem.count; first += step) {
    const std::size_t count = std::min(step, problem.count - first);
    if (kFrom == Broadcast::constant) {
      require_success(
          cudaMemcpyToSymbolAsync(constant_bodies, problem.bodies + first, count * sizeof(Body), 0,
                                  cudaMemcpyDeviceToDevice, stream),
          "cudaMemcpyToSymbolAsync");
    }
    launch(Range{first, first + count});
  }
}

template <Broadcast kFrom>
void launch_broadcast(const Problem& problem, cudaStream_t stream) {
  // Warps that start together stay close enough to share the small constant cache.
  constexpr int kBlockThreads = kFrom == Broadcast::constant ? 512 : kThreads;
  for_each_range<kFrom>(problem, stream, [&](Range sources) {
    by_broadcast<kBlockThreads, kFrom>
        <<<tiles_of(problem, kBlockThreads), kBlockThreads, 0, stream>>>(problem, sources);
  });
}

void launch_shuffle(const Problem& problem, cudaStream_t stream) {
  by_shuffle<kThreads>
      <<<tiles_of(problem, kThreads), kThreads, 0, stream>>>(problem, {0, problem.count});
}

void launch_shared(const Problem& problem, cudaStream_t stream) {
  by_shared<kThreads, 1, 32><<<tiles_of(problem, kThreads), kThreads, 0, stream>>>(
      problem, {0, problem.count}, problem.count);
}

void launch_blocked(const Problem& problem, cudaStream_t stream) {
  constexpr int kTargets = 16;
  constexpr std::size_t kSliceBodies = 512;
  const Range sources{0, problem.count};
  const dim3 grid = grid_of(tiles_of(problem, kLanes * kTargets), sources, kSliceBodies);
  by_shared<kLanes, kTargets, 2><<<grid, kLanes, 0, stream>>>(problem, sources, kSliceBodies);
}

void launch_atomic(const Problem& problem, cudaStream_t stream) {
  constexpr std::size_t kSliceBodies = 1024;
  const Range distances{1, problem.count / 2 + 1};
  const dim3 grid = grid_of(tiles_of(problem, kThreads), distances, kSliceBodies);
  reactions_by_atomics<kThreads><<<grid, kThreads, 0, stream>>>(problem, distances, kSliceBodies);
}

template <Broadcast kFrom>
void launch_tiled(const Problem& problem, cudaStream_t stream) {
  constexpr std::size_t kSliceBodies = 512;
  for_each_range<kFrom>(problem, stream, [&](Range sources) {
    const dim3 grid = grid_of(sources.end / kLanes, sources, kSliceBodies);
    reactions_by_transpose<kFrom><<<grid, kLanes, 0, stream>>>(problem, sources, kSliceBodies);
  });
}

void launch_symmetric(const Problem& problem, cudaStream_t stream) {
  constexpr int kTargets = 12;
  constexpr std::size_t kSliceBodies = 512;
  const Range sources{0, problem.count};
  const dim3 grid = grid_of(tiles_of(problem, kLanes * kTargets), sources, kSliceBodies);
  reactions_by_rotation<kTargets, 2><<<grid, kLanes, 0, stream>>>(problem, sources, kSliceBodies);
}

/// Each adds to accelerations that start at zero.
const std::map<std::string, void (*)(const Problem&, cudaStream_t)> kVariants{
    {"gpu_aos", launch_broadcast<Broadcast::global>},
    {"gpu_shared", launch_shared},
    {"gpu_constant", launch_broadcast<Broadcast::constant>},
    {"gpu_shuffle", launch_shuffle},
    {"gpu_blocked", launch_blocked},
    {"gpu_atomic", launch_atomic},
    {"gpu_tiled", launch_tiled<Broadcast::global>},
    {"gpu_tiled_constant", launch_tiled<Broadcast::constant>},
    {"gpu_symmetric", launch_symmetric}};

class Bench {
 public:
  explicit Bench(std::size_t count) : Bench(random_bodies(kSeed, count)) {}

  void measure(Session& session, const Planned& planned) const {
    const Problem problem{bodies_.get(), accelerations_.get(), bodies_.size()};
    const auto launch = kVariants.at(planned.name);
    Samples samples = time_on_gpu(stream_, planned.count, [&] {
      require_success(cudaMemsetAsync(accelerations_.get(), 0, accelerations_.bytes(), stream_),
                      "cudaMemsetAsync");
      launch(problem, stream_);
    });
    const std::int64_t error_ppb =
        reference_.checked_error_ppb(planned.name, accelerations_.download());
    session.log(planned, std::move(samples), {{"error_ppb", error_ppb}});
  }

 private:
  explicit Bench(const std::vector<Body>& bodies)
      : reference_(bodies), bodies_(bodies.size()), accelerations_(3 * bodies.size()) {
    bodies_.upload(bodies);
  }

  Reference reference_;
  DeviceBuffer<Body> bodies_;
  DeviceBuffer<float> accelerations_;
  Stream stream_;
};

}  // namespace
}  // namespace nbody_suite

void measure_gpu(Session& session) {
  std::map<std::size_t, nbody_suite::Bench> benches;  // By the number of bodies.
  for (const Planned& planned : session.workload()) {
    if (planned.timer != Timer::gpu) continue;
    const std::size_t count =
        session.is_trial() ? nbody_suite::kTrialBodies : planned.work.at("bodies");
    benches.try_emplace(count, count).first->second.measure(session, planned);
  }
}

}  // namespace warpgauge
