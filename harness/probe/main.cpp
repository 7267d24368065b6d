#include <iostream>
#include <nlohmann/json.hpp>

#include "harness/probe/cuda_gpus.hpp"
#include "harness/probe/nvml.hpp"
#include "kit/program/program.hpp"
#include "schema/machine_io.hpp"
#include "support/error.hpp"
#include "kit/spec/protocol.hpp"

namespace warpgauge {
namespace {

void probe(std::vector<std::string> words) {
  const std::optional<int> watched = take_device_flag(words, "--watch");
  if (!words.empty()) throw UsageError{"usage: warpgauge-probe [--watch N]"};
  const std::vector<CudaGpu> gpus = cuda_gpus();
  if (!watched) {
    for (const auto& [gpu, uuid] : gpus) std::cout << to_json(Nvml{uuid}.describe(gpu)) << '\n';
    return;
  }
  const Nvml nvml{gpus.at(static_cast<std::size_t>(*watched)).uuid};
  for (std::string request; std::getline(std::cin, request);) {
    std::cout << to_json(request == kHealthRequest ? nvml.read_health() : nvml.read_conditions()) << std::endl;
  }
}

}  // namespace
}  // namespace warpgauge

int main(int argc, char** argv) {
  return warpgauge::run_program([&] { warpgauge::probe({argv + 1, argv + argc}); });
}
