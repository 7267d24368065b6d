#include "harness/inventory.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/programs.hpp"
#include "schema/machine_io.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpgauge {

Inventory probe_gpus(const std::filesystem::path& programs) {
  // A driver that has to wake eight GPUs can take most of a minute.
  constexpr std::chrono::seconds kLimit{120};
  const std::filesystem::path path = program_path(programs, "probe");
  if (!std::filesystem::exists(path)) {
    return {.absence = "the probe is missing, as it is in a build without a CUDA toolkit"};
  }
  Child probe{{path.string()}};
  const std::optional<ExitStatus> status = probe.wait(kLimit);
  if (!status) return {.absence = "the driver did not answer for two minutes"};
  if (status->code != 0) return {.absence = failure_reason(*status, probe.errors)};
  Inventory inventory{.absence = "the driver sees no GPU"};
  for (const std::string& line : split(probe.output, '\n')) {
    if (line.empty()) continue;
    auto [gpu, identity] = probed_gpu_from(parse_json(line, "the probe"), "the probe");
    inventory.gpus.push_back({static_cast<int>(inventory.gpus.size()), std::move(gpu), std::move(identity)});
  }
  return inventory;
}

std::vector<NumberedGpu> select_gpus(const Inventory& inventory,
                                     const std::optional<std::string>& choice) {
  const std::vector<NumberedGpu>& gpus = inventory.gpus;
  if (choice == "all" || (!choice && gpus.empty())) return gpus;
  std::vector<NumberedGpu> chosen;
  for (const std::string& word : split(choice.value_or("0"), ',')) {
    const std::optional<std::int64_t> index = parse_integer(word);
    if (!index || *index < 0) {
      throw UsageError{"--device takes the number of a GPU, a comma list of them, or all; not '" + word + "'"};
    }
    if (*index >= std::ssize(gpus)) {
      throw UsageError{"there is no GPU " + word + ": " +
                       (gpus.empty() ? inventory.absence
                                     : "they are numbered 0 to " + std::to_string(gpus.size() - 1))};
    }
    if (std::ranges::count(chosen, *index, &NumberedGpu::index) == 0) chosen.push_back(gpus[static_cast<std::size_t>(*index)]);
  }
  return chosen;
}

}  // namespace warpgauge
