// Compiled once for each suite, with WARPGAUGE_SUITE as its name and WARPGAUGE_GPU_PART and
// WARPGAUGE_CPU_PART saying which of its halves this build has.
#include <cstdlib>
#include <iostream>

#include "kit/program/device.hpp"
#include "kit/program/program.hpp"
#include "kit/program/retries.hpp"
#include "kit/program/session.hpp"
#include "kit/spec/registry.hpp"
#include "schema/log_writer.hpp"

namespace warpgauge {
namespace {

void run_suite(std::vector<std::string> words) {
  const SuiteSpec& spec = *find_suite(WARPGAUGE_SUITE);
  const std::optional<int> index = take_device_flag(words, "--device");
  const bool is_trial = std::erase(words, "--trial") > 0;
  const Options options = parse_options(spec.options, words);
  std::cout << log_line(this_build()) << std::flush;
  std::optional<Device> device;
  if (index) {
#if WARPGAUGE_GPU_PART
    if (spec.uses_one_queue) ::setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 1);
    const DeviceView view = open_device(*index);
    std::cout << log_line(view) << std::flush;
    device = view.device;
#else
    throw Unsupported{"it was built without a CUDA toolkit; install one and run scripts/run"};
#endif
  } else if (spec.needs_gpu) {
    throw Unsupported{"it needs a GPU; name one with --device"};
  }
  Session session{spec, device, options, std::cout};
  std::optional<LateQueueingAllowed> late_queueing;
  if (is_trial) {
    session.shorten_to_trial();
    late_queueing.emplace();  // compute-sanitizer waits for each launch.
  }
#if WARPGAUGE_GPU_PART
  if (device) measure_gpu(session);
#endif
#if WARPGAUGE_CPU_PART
  measure_cpu(session);
#endif
}

}  // namespace
}  // namespace warpgauge

int main(int argc, char** argv) {
  return warpgauge::run_program([&] { warpgauge::run_suite({argv + 1, argv + argc}); });
}
