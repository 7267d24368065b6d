#include <algorithm>
#include <bit>
#include <numeric>

#include "kit/program/failures.hpp"
#include "kit/program/handles.cuh"
#include "kit/program/random.hpp"
#include "suites/constant/kernels.cuh"

namespace warpgauge {
namespace constant_suite {
namespace {

using Words = std::vector<std::uint32_t>;

class Bench {
 public:
  void store(const Words& words) const {
    require_success(cudaMemcpyToSymbol(table, words.data(), words.size() * kWordBytes),
                    "cudaMemcpyToSymbol");
  }

  /// Stores values that no launch has seen. A kernel that gets the right sum from them cannot have
  /// found them in a cache.
  void renew() {
    ++generation_;
    Words words((kFartherOffset + kWordBytes) / kWordBytes);
    for (std::uint32_t word = 0; word < words.size(); ++word) {
      words[word] = std::bit_cast<std::uint32_t>(value_at(word * kWordBytes));
    }
    store(words);
  }

  [[nodiscard]] float value_at(std::uint32_t offset) const {
    return random_unit(kSeed + generation_, offset);
  }

  [[nodiscard]] float trace_sum(std::uint32_t offset) const {
    float sum = 0;
    for (int word = 0; word < kTraceWords; ++word) sum += value_at(offset + word * kWordBytes);
    return sum;
  }

  /// What the last launch reported, if its result has the expected bits.
  template <class Result>
  Report checked(const Planned& planned, Result expected) const {
    const Report found = report.download().front();
    if (found.result == std::bit_cast<std::uint32_t>(expected)) return found;
    throw WrongAnswer{label_of(planned.name, planned.at) +
                      " read wrong values from constant memory"};
  }

  const DeviceBuffer<Report> report{1};

 private:
  std::uint64_t generation_ = 0;
};

/// Logs the first `accesses` cycle counts of one launch after another, each on new values.
void log_accesses(Session& session, Bench& bench, const Planned& planned, int accesses,
                  const std::function<Report()>& launch) {
  Report report{};
  const auto launch_afresh = [&] {
    bench.renew();
    report = launch();
    return report.lap;
  };
  launch_afresh();
  Samples cycles;
  while (cycles.size() < planned.count) {
    undisturbed(launch_afresh);
    cycles.insert(cycles.end(), report.cycles, report.cycles + accesses);
  }
  session.log(planned, std::move(cycles));
}

void measure_trace(Session& session, Bench& bench, const Trace& trace) {
  const Planned planned = session.planned(trace.name).front();
  log_accesses(session, bench, planned, kTraceWords, [&] {
    trace_kernel<<<1, 1>>>(trace.prefetch, trace.timed, bench.report.get());
    const float prefetched = trace.prefetch == Way::none ? 0 : bench.trace_sum(0);
    return bench.checked(planned, bench.trace_sum(kFarOffset) + prefetched + bench.trace_sum(0));
  });
}

template <Operands kOperands>
void measure_add(Session& session, Bench& bench, std::string_view name, int passes) {
  const Planned planned = session.planned(name).front();
  log_accesses(session, bench, planned, 1, [&] {
    const float left = bench.value_at(0), right = bench.value_at(kFarOffset);
    add_kernel<kOperands><<<1, 1>>>(passes, left, right, bench.report.get());
    float sum = kOperands == Operands::two_constants ? bench.value_at(kFartherOffset) : left;
    for (int pass = 0; pass < passes && kOperands != Operands::no_add; ++pass) sum += right;
    return bench.checked(planned, sum);
  });
}

/// The offsets of a chain's links, from 0 on in an order that no prefetcher can follow.
Words shuffled_links(const Planned& planned) {
  const std::int64_t stride_bytes = planned.work.at("stride_bytes");
  Words links(planned.at.at("footprint_bytes") / stride_bytes);
  for (std::size_t link = 0; link < links.size(); ++link) links[link] = link * stride_bytes;
  std::ranges::sort(links.begin() + 1, links.end(), {},
                    [](std::uint32_t offset) { return random_bits(kSeed, offset); });
  return links;
}

void measure_chase(Session& session, const Bench& bench, const Planned& planned) {
  const Words links = shuffled_links(planned);
  Words words(kTableBytes / kWordBytes);
  for (std::size_t link = 0; link < links.size(); ++link) {
    words[links[link] / kWordBytes] = links[(link + 1) % links.size()];
  }
  bench.store(words);
  log_laps(session, planned, [&] {
    chase_kernel<<<1, 1>>>(bench.report.get());
    return bench.checked(planned, links[(kWarmUpSteps + kChaseSteps) % links.size()]).lap;
  });
}

}  // namespace
}  // namespace constant_suite

void measure_gpu(Session& session) {
  using namespace constant_suite;
  Bench bench;
  for (const Trace& trace : kTraces) measure_trace(session, bench, trace);
  measure_add<Operands::no_add>(session, bench, "clock_read", 2);
  measure_add<Operands::registers>(session, bench, "add_registers", 2);
  measure_add<Operands::one_constant>(session, bench, "add_constant", 2);
  measure_add<Operands::two_constants>(session, bench, "add_cold_constants", 1);
  for (const Planned& planned : session.planned("chase")) measure_chase(session, bench, planned);
}

}  // namespace warpgauge
