#include "kit/program/cpu_threads.hpp"
#include "kit/program/turns.hpp"
#include "suites/histogram/cpu_kernels.hpp"

namespace warpgauge {
namespace histogram_suite {
namespace {

template <class Count>
void measure(Session& session, std::string_view name, int threads, Count count) {
  const Workload sweep = session.planned(name);
  const std::size_t pixels = sweep.front().work.at("pixels");
  std::vector<std::vector<std::uint64_t>> inputs;
  for (const Planned& planned : sweep)
    inputs.push_back(random_pixels(kSeed, pixels, planned.at.at("values")));
  std::vector<Bins> bins(sweep.size());
  const std::vector<Samples> samples =
      time_in_turns(sweep, threads == 1 ? Threads::one : Threads::many,
                    [&](std::size_t point) { bins[point] = count(inputs[point]); });

  const Reference reference{kSeed, pixels};
  for (std::size_t point = 0; point < sweep.size(); ++point) {
    const Planned& planned = sweep[point];
    reference.require_match(label_of(name, planned.at), planned.at.at("values"), bins[point]);
    session.log(planned, samples[point], {{"threads", threads}});
  }
}

}  // namespace
}  // namespace histogram_suite

void measure_cpu(Session& session) {
  using namespace histogram_suite;
  const int threads = cpu_threads();
  measure(session, "cpu", 1, count_pixels);
  measure(session, "cpu_threaded", threads,
          [threads](const auto& words) { return count_pixels_threaded(words, threads); });
}

}  // namespace warpgauge
