#include "kit/program/turns.hpp"

#include <sched.h>

#include "kit/program/host_timing.hpp"

namespace warpgauge {
namespace {

/// Moves this thread among the CPUs that it may use, and frees it again at the end.
class CpuRotation {
 public:
  CpuRotation() {
    if (sched_getaffinity(0, sizeof allowed_, &allowed_) != 0) return;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
      if (CPU_ISSET(cpu, &allowed_)) cpus_.push_back(cpu);
    }
  }
  CpuRotation(const CpuRotation&) = delete;
  CpuRotation& operator=(const CpuRotation&) = delete;
  ~CpuRotation() {
    if (!cpus_.empty()) sched_setaffinity(0, sizeof allowed_, &allowed_);
  }

  void move_to_cpu_of(std::size_t round) const {
    if (cpus_.empty()) return;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpus_[round * cpus_.size() / kRounds], &one);
    sched_setaffinity(0, sizeof one, &one);
  }

 private:
  cpu_set_t allowed_{};
  std::vector<int> cpus_;
};

}  // namespace

void in_rounds(const std::function<void(std::size_t)>& run_round) {
  const CpuRotation rotation;
  for (std::size_t round = 0; round < kRounds; ++round) {
    rotation.move_to_cpu_of(round);
    run_round(round);
  }
}

void measure_in_turns(Session& session, const Workload& series,
                      const std::function<Samples(const Planned&)>& measure) {
  std::vector<Samples> samples(series.size());
  in_rounds([&](std::size_t round) {
    for (std::size_t index = 0; index < series.size(); ++index) {
      Planned turn = series[index];
      turn.count = turn.count * (round + 1) / kRounds - samples[index].size();
      if (turn.count == 0) continue;
      const Samples taken = measure(turn);
      samples[index].insert(samples[index].end(), taken.begin(), taken.end());
    }
  });
  for (std::size_t index = 0; index < series.size(); ++index)
    session.log(series[index], samples[index]);
}

std::vector<Samples> time_in_turns(const Workload& series, Threads threads,
                                   const std::function<void(std::size_t)>& work) {
  for (std::size_t index = 0; index < series.size(); ++index) work(index);
  std::vector<Samples> samples(series.size());
  const std::size_t turns = series.front().count;
  const CpuRotation rotation;
  for (std::size_t turn = 0; turn < turns; ++turn) {
    if (threads == Threads::one) rotation.move_to_cpu_of(turn * kRounds / turns);
    for (std::size_t index = 0; index < series.size(); ++index)
      samples[index].push_back(elapsed_ns([&] { work(index); }));
  }
  return samples;
}

}  // namespace warpgauge
