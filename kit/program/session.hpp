#pragma once

#include <optional>
#include <ostream>
#include <string_view>

#include "kit/program/failures.hpp"
#include "kit/spec/spec.hpp"

namespace warpgauge {

inline constexpr std::size_t kMostFaults = 32;

/// What a suite's program works through: the workload to measure and the log to print.
class Session {
 public:
  Session(const SuiteSpec& spec, std::optional<Device> device, Options options, std::ostream& out);

  /// Cuts every timed series down to one sample, so that the kernels can be run under a slow
  /// checker such as compute-sanitizer. The output is then no valid log.
  void shorten_to_trial();
  [[nodiscard]] bool is_trial() const { return is_trial_; }

  [[nodiscard]] const Workload& workload() const { return workload_; }
  /// The planned series of this name, in order.
  [[nodiscard]] Workload planned(std::string_view name) const;
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Device& device() const { return device_.value(); }

  /// Prints a series. Call it once the output of the timed work has been checked.
  void log(const Planned& planned, Samples samples, Params seen = {});

  /// Says why no series of this name will be logged.
  void skip(std::string name, std::string reason);

  /// Reports a wrong word or result with its place. Only the first kMostFaults are printed, so a
  /// suite that goes on measuring also counts them in its series.
  void fault(const Fault& fault);

 private:
  std::optional<Device> device_;
  Options options_;
  Workload workload_;
  std::ostream& out_;
  std::size_t faults_ = 0;
  bool is_trial_ = false;
};

/// Defined by the suite's `run.cu`. The GPU is current, and clocked up.
void measure_gpu(Session& session);

/// Defined by the suite's `run_cpu.cpp`, if it has variants that need no GPU.
void measure_cpu(Session& session);

}  // namespace warpgauge
