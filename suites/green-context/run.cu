#include <algorithm>
#include <iterator>

#include "kit/program/cuda_advice.hpp"
#include "kit/program/device.hpp"
#include "kit/program/failures.hpp"
#include "kit/program/random.hpp"
#include "kit/program/turns.hpp"
#include "suites/green-context/driver.cuh"
#include "suites/green-context/kernels.cuh"
#include "suites/green-context/tracer.hpp"
#include "support/files.hpp"
#include "support/statistics.hpp"

namespace warpgauge {
namespace green_context_suite {
namespace {

constexpr std::size_t kWarmUpSamples = 4;
/// Two loads at most can end between one sample and the next.
constexpr std::int64_t kLoadsQueued = 3;
/// Long enough for the GPU to finish with the previous launch.
constexpr double kLeastPauseNs = 10'000;
constexpr double kShortPauseNs = 30'000;

std::vector<std::string> cupti_libraries() {
  const std::string soname = "libcupti.so." + std::to_string(CUDART_VERSION / 1000);
  return {soname, program_directory() / soname, WARPGAUGE_CUPTI_FOLDER "/" + soname};
}

std::size_t sm_id_count() {
  const DeviceBuffer<std::uint32_t> count{1};
  count_sm_ids<<<1, 1>>>(count.get());
  return count.download().front();
}

/// What tells the two kernels apart.
struct Role {
  std::string name;  ///< As in the keys of the planned work.
  void (*kernel)(Job);
  bool reports_its_start;
};

const Role kSmall{"small", small_kernel, false};
const Role kLoad{"load", load_kernel, true};

/// One of the two kernels with its buffers, ready to be launched on a stream.
class Task {
 public:
  Task(const Role& role, const Params& work, const ContextStream& stream)
      : role_(role.name),
        stream_(stream),
        function_(stream.function_of(reinterpret_cast<void*>(role.kernel))),
        threads_(work.at(role_ + "_threads")),
        values_(work.at(role_ + "_elements")),
        input_(values_.size()),
        output_(values_.size()),
        job_{input_.get(),    output_.get(),
             values_.size(),  static_cast<int>(work.at(role_ + "_steps")),
             sms_used_.get(), role.reports_its_start ? started_.get() : nullptr} {
    for (std::size_t index = 0; index < values_.size(); ++index)
      values_[index] = random_unit(kSeed, index);
    input_.upload(values_);
    output_.fill_bytes(0xff);
    sms_used_.fill_bytes(0);
    *started_.get() = 0;
  }

  void launch() {
    ++job_.launch;
    stream_.launch(function_, (job_.elements + threads_ - 1) / threads_, threads_, &job_);
  }

  /// Launches until `count` launches wait behind the one that runs. It learns which one runs from
  /// pinned memory, as asking the driver would be traced and take time.
  void keep_queued(std::int64_t count) {
    const std::int64_t wanted = *job_.started + count;
    while (job_.launch < wanted) launch();
  }

  void wait() const { stream_.wait(); }

  /// No element may be NaN, and a thousand of them, spread over the buffer, must be right.
  void require_right_output() const {
    wait();
    const std::vector<float> sums = output_.download();
    const std::size_t stride = sums.size() / 1000 | 1U;
    const double tolerance = 1e-3 * job_.steps;
    for (std::size_t index = 0; index < sums.size(); ++index) {
      const double expected =
          index % stride == 0 ? expected_sum(values_[index], job_.steps) : sums[index];
      if (std::abs(sums[index] - expected) <= tolerance) continue;
      throw WrongAnswer{"the " + role_ + " kernel left element " + std::to_string(index) +
                        " wrong"};
    }
  }

  [[nodiscard]] Samples sms_used() const {
    wait();
    const std::vector<std::uint8_t> flags = sms_used_.download();
    Samples sms;
    for (std::size_t sm = 0; sm < flags.size(); ++sm) {
      if (flags[sm] != 0) sms.push_back(sm);
    }
    return sms;
  }

 private:
  std::string role_;
  const ContextStream& stream_;
  CUfunction function_;
  unsigned threads_;
  std::vector<float> values_;
  DeviceBuffer<float> input_, output_;
  DeviceBuffer<std::uint8_t> sms_used_{sm_id_count()};
  PinnedBuffer<std::int64_t> started_{1};
  Job job_;
};

/// Where the two kernels run.
struct Scenario {
  std::string name;
  const ContextStream* small_stream;
  const ContextStream* load_stream;  ///< Null for no load.
  /// The small kernel waits for the load, and so would fall into step with it.
  bool shares_sms;
};

void log_traced(Session& session, const std::string& name, const Params& at, Samples samples,
                Params seen = {}) {
  if (samples.empty()) {
    throw Unsupported{"CUPTI gave no usable times for " + name +
                      ", as under some hypervisors and WSL; use a whole GPU under plain Linux"};
  }
  const Workload cells = session.planned(name);
  const Planned& planned = *std::ranges::find(cells, at, &Planned::at);
  samples.resize(std::min(samples.size(), planned.count));
  session.log(planned, std::move(samples), std::move(seen));
}

/// One scenario at one setting of the options, with the samples of its turns so far.
class ScenarioRun {
 public:
  ScenarioRun(const Scenario& scenario, const Params& work, double load_ns)
      : name_(scenario.name),
        pause_span_ns_(scenario.shares_sms ? load_ns : kShortPauseNs),
        small_(kSmall, work, *scenario.small_stream) {
    if (scenario.load_stream != nullptr) load_.emplace(kLoad, work, *scenario.load_stream);
  }

  void take_turn(const Tracer& tracer, std::size_t count) {
    for (std::size_t sample = 0; sample < kWarmUpSamples; ++sample) launch_small(tracer);
    const std::int64_t since_ns = tracer.now_ns();
    for (std::size_t sample = 0; sample < count; ++sample) launch_small(tracer);
    if (load_) load_->wait();

    const Activity activity = tracer.take();
    const Timings timings = timings_of(activity, "small_kernel", since_ns);
    std::ranges::copy(timings.start_ns, std::back_inserter(start_ns_));
    std::ranges::copy(timings.exec_ns, std::back_inserter(exec_ns_));
    std::ranges::copy(timings_of(activity, "load_kernel", 0).exec_ns, std::back_inserter(load_ns_));
    dropped_records_ += activity.dropped_records;
  }

  void check_and_log(Session& session, const Params& at) const {
    small_.require_right_output();
    if (load_) load_->require_right_output();
    log_traced(session, "start_" + name_, at, start_ns_, {{"dropped_records", dropped_records_}});
    log_traced(session, "exec_" + name_, at, exec_ns_);
    if (load_) log_traced(session, "load_" + name_, at, load_ns_);
  }

 private:
  /// Pauses first, so that the launch meets the load at a random point. The pause is a spin, and
  /// no longer than that needs: as the CPU's caches go cold, they add microseconds to the call.
  void launch_small(const Tracer& tracer) {
    if (load_) load_->keep_queued(kLoadsQueued);
    const double pause_ns = kLeastPauseNs + random_unit(kSeed, pauses_++) * pause_span_ns_;
    const std::int64_t until_ns = tracer.now_ns() + std::llround(pause_ns);
    while (tracer.now_ns() < until_ns) continue;
    small_.launch();
    small_.wait();
  }

  std::string name_;
  double pause_span_ns_;
  Task small_;
  std::optional<Task> load_;
  std::uint64_t pauses_ = 0;
  Samples start_ns_, exec_ns_, load_ns_;
  std::int64_t dropped_records_ = 0;
};

/// Logs the load's time with the GPU to itself, and returns the median.
double measure_load_alone(Session& session, const Tracer& tracer, const Planned& planned,
                          const ContextStream& stream) {
  Task load{kLoad, planned.work, stream};
  load.launch();
  load.wait();
  const std::int64_t since_ns = tracer.now_ns();
  for (std::size_t sample = 0; sample < planned.count; ++sample) load.launch();
  load.require_right_output();
  const Samples load_ns = timings_of(tracer.take(), "load_kernel", since_ns).exec_ns;
  log_traced(session, planned.name, planned.at, load_ns);
  return Statistics{load_ns}.median();
}

/// The scenarios take turns, so that each meets the same CPUs and the same neighbours on them.
void measure_cell(Session& session, const Tracer& tracer, const std::vector<Scenario>& scenarios,
                  const Planned& cell, double load_ns) {
  std::vector<ScenarioRun> runs;
  for (const Scenario& scenario : scenarios) {
    if (session.planned("start_" + scenario.name).empty()) continue;
    runs.emplace_back(scenario, cell.work, load_ns);
  }
  const std::size_t samples = cell.work.at("samples");
  in_rounds([&](std::size_t round) {
    const std::size_t count = samples * (round + 1) / kRounds - samples * round / kRounds;
    if (count == 0) return;
    for (ScenarioRun& run : runs) run.take_turn(tracer, count);
  });
  for (const ScenarioRun& run : runs) run.check_and_log(session, cell.at);
}

/// Fills both partitions with blocks at once, and logs the SMs on which each one's blocks ran.
void log_sms_of_partitions(Session& session, const std::array<Partition, 2>& halves,
                           const std::array<ContextStream, 2>& streams) {
  const std::array planned{session.planned("small_partition").front(),
                           session.planned("load_partition").front()};
  std::array loads{Task{kLoad, planned[0].work, streams[0]},
                   Task{kLoad, planned[1].work, streams[1]}};
  for (Task& load : loads) load.launch();
  for (std::size_t half = 0; half < halves.size(); ++half) {
    loads[half].require_right_output();
    session.log(planned[half], loads[half].sms_used(),
                {{"asked_sms", halves[half].asked_sms}, {"granted_sms", halves[half].granted_sms}});
  }
}

/// CUPTI refuses to trace under compute-sanitizer, so a trial launches and checks without it.
void try_kernels(const std::vector<Scenario>& scenarios, const Params& work) {
  for (const Scenario& scenario : scenarios) {
    std::vector<Task> tasks;
    if (scenario.load_stream != nullptr) tasks.emplace_back(kLoad, work, *scenario.load_stream);
    tasks.emplace_back(kSmall, work, *scenario.small_stream);
    for (Task& task : tasks) task.launch();
    for (const Task& task : tasks) task.require_right_output();
  }
}

int highest_priority() {
  int lowest = 0, highest = 0;
  require_success(cudaDeviceGetStreamPriorityRange(&lowest, &highest),
                  "cudaDeviceGetStreamPriorityRange");
  return highest;
}

}  // namespace
}  // namespace green_context_suite

void measure_gpu(Session& session) {
  using namespace green_context_suite;
  stay_near_gpu();
  std::optional<Tracer> tracer;
  if (!session.is_trial()) tracer.emplace(cupti_libraries(), trace_clock(runs_under_wsl()));
  const CUcontext whole_gpu = current_context();
  const ContextStream plain{whole_gpu}, urgent{whole_gpu, highest_priority()}, loaded{whole_gpu};
  std::vector<Scenario> scenarios{{"idle", &plain, nullptr, false},
                                  {"baseline", &plain, &loaded, true},
                                  {"priority", &urgent, &loaded, true}};
  std::optional<std::array<Partition, 2>> halves;
  std::optional<std::array<ContextStream, 2>> green;
  if (!session.planned("start_green").empty()) {
    halves = two_partitions(session.device());
    green =
        std::array{ContextStream{halves->front().context}, ContextStream{halves->back().context}};
    log_sms_of_partitions(session, *halves, *green);
    scenarios.push_back({"green", &green->front(), &green->back(), false});
  }
  if (!tracer) return try_kernels(scenarios, session.planned("load_idle").front().work);
  for (const Planned& cell : session.planned("load_idle")) {
    measure_cell(session, *tracer, scenarios, cell,
                 measure_load_alone(session, *tracer, cell, loaded));
  }
}

}  // namespace warpgauge
