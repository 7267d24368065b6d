#include <limits>

#include "kit/program/cpu_threads.hpp"
#include "kit/program/turns.hpp"
#include "suites/nbody/cpu_kernels.hpp"

namespace warpgauge {
namespace nbody_suite {
namespace {

/// The bodies in both layouts, and room for the answer.
struct Job {
  explicit Job(const Planned& planned) : bodies(random_bodies(kSeed, planned.work.at("bodies"))) {}

  std::vector<Body> bodies;
  Columns columns{bodies};
  std::vector<float> accelerations =
      std::vector<float>(3 * bodies.size(), std::numeric_limits<float>::quiet_NaN());
};

struct Variant {
  std::string name;
  Params seen;
  std::function<void(Job&)> run;
};

Variant simd(std::string name, int threads) {
  const SimdKernel kernel = simd_kernels().front();
  return {std::move(name),
          {{"threads", threads}, {"vector_bits", kernel.vector_bits}},
          [=](Job& job) { kernel.accelerate(job.columns, job.accelerations, threads); }};
}

void measure(Session& session, Threads threads, const std::vector<Variant>& variants) {
  Workload series;
  for (const Variant& variant : variants) series.push_back(session.planned(variant.name).front());
  std::vector<Job> jobs(series.begin(), series.end());
  const std::vector<Samples> samples =
      time_in_turns(series, threads, [&](std::size_t index) { variants[index].run(jobs[index]); });

  for (std::size_t index = 0; index < variants.size(); ++index) {
    const Job& job = jobs[index];
    Params seen = variants[index].seen;
    seen["error_ppb"] =
        Reference{job.bodies}.checked_error_ppb(series[index].name, job.accelerations);
    session.log(series[index], samples[index], std::move(seen));
  }
}

}  // namespace
}  // namespace nbody_suite

void measure_cpu(Session& session) {
  using namespace nbody_suite;
  const Params alone{{"threads", 1}};
  measure(session, Threads::one,
          {{"cpu_aos", alone, [](Job& job) { accelerate_aos(job.bodies, job.accelerations); }},
           {"cpu_aos_tiled", alone,
            [](Job& job) { accelerate_aos_tiled(job.bodies, job.accelerations); }},
           {"cpu_soa", alone, [](Job& job) { accelerate_soa(job.columns, job.accelerations); }},
           simd("cpu_simd", 1)});
  measure(session, Threads::many, {simd("cpu_simd_threaded", cpu_threads())});
}

}  // namespace warpgauge
