#include <algorithm>
#include <array>

#include "kit/program/failures.hpp"
#include "kit/program/handles.cuh"
#include "suites/warps/kernels.cuh"

namespace warpgauge {
namespace warps_suite {
namespace {

void measure_placement(Session& session) {
  const Planned planned = session.planned("smid").front();
  const auto blocks = static_cast<unsigned>(planned.work.at("blocks"));
  const auto block_warps = static_cast<unsigned>(planned.work.at("warps_per_block"));
  const DeviceBuffer<std::uint32_t> started{1};
  const DeviceBuffer<Placement> placements{blocks * block_warps};
  const auto launch = [&] {
    started.fill_bytes(0);
    placement_kernel<<<blocks, block_warps * kLanes>>>(started.get(), placements.get());
    if (started.download().front() != placements.size())
      throw WrongAnswer{"the warps of the placement kernel counted themselves wrongly"};
    return placements.download();
  };
  launch();
  Samples sms, slots, start_orders;
  while (sms.size() < planned.count) {
    for (const Placement& placement : launch()) {
      sms.push_back(placement.sm);
      slots.push_back(placement.slot);
      start_orders.push_back(placement.start_order);
    }
  }
  session.log(planned, std::move(sms));
  session.log(session.planned("warpid").front(), std::move(slots));
  session.log(session.planned("start_order").front(), std::move(start_orders));
}

class Arithmetic {
 public:
  Arithmetic() {
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
      Chains chains{lane};
      for (int step = 0; step < kChainLength; ++step) chains.step();
      expected_[lane] = chains.sum();
    }
  }

  /// Launches a block, and checks that the planned number of its warps worked, and worked right.
  template <class Choice>
  Lap run(const Planned& planned, Choice choice, int threads) const {
    report_.fill_bytes(0);
    arithmetic_kernel<<<1, threads>>>(choice, report_.get());
    const Report report = report_.download().front();
    const std::string label = label_of(planned.name, planned.at);
    std::int64_t working_threads = 0;
    for (int thread = 0; thread < threads; ++thread) {
      if (report.sums[thread] == 0) continue;
      if (report.sums[thread] != expected_[thread % kLanes])
        throw WrongAnswer{label + " gave a wrong sum"};
      ++working_threads;
    }
    if (working_threads * kChains * kChainLength != planned.work.at("multiply_adds")) {
      throw WrongAnswer{label + " had " + std::to_string(working_threads) + " threads at work"};
    }
    return report.lap;
  }

 private:
  std::array<float, kLanes> expected_{};
  DeviceBuffer<Report> report_{1};
};

}  // namespace
}  // namespace warps_suite

void measure_gpu(Session& session) {
  using namespace warps_suite;
  measure_placement(session);
  const Arithmetic arithmetic;
  for (const Planned& planned : session.planned("four_warps")) {
    const FourWarpsOn choice{static_cast<std::uint32_t>(planned.at.at("sub_partitions"))};
    // The largest block, so that each sub-partition has warps to spare.
    log_laps(session, planned, [&] { return arithmetic.run(planned, choice, kMostThreads); });
  }
  for (const Planned& planned : session.planned("every_warp")) {
    const auto threads = static_cast<int>(planned.at.at("warps") * kLanes);
    log_laps(session, planned, [&] { return arithmetic.run(planned, EveryWarp{}, threads); });
  }
}

}  // namespace warpgauge
