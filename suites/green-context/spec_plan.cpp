#include <fmt/format.h>

#include <algorithm>

#include "suites/green-context/plan.hpp"

namespace warpgauge::green_context_suite {
namespace {

constexpr std::size_t kMostCells = 64;
constexpr std::int64_t kStepsPerIntensity = 40;
constexpr std::int64_t kElementsPerMb = 1'000'000 / sizeof(float);
/// The load's time varies little, so fewer samples do.
constexpr std::size_t kLoadSamples = 100;
constexpr std::size_t kLoadAloneSamples = 25;

/// One setting of the options that take numbers.
struct Cell {
  Params at;
  Params values;
};

std::string coordinate_of(const OptionSpec& option) {
  std::string name = option.name == "workload-size" ? "workload-mb" : option.name;
  std::ranges::replace(name, '-', '_');
  return name;
}

std::vector<Cell> cells_of(const Options& options) {
  std::vector<Cell> cells(1);
  for (const OptionSpec& option : option_specs()) {
    if (!option.choices.empty()) continue;
    const std::vector<std::int64_t> values = integers_of(option, options);
    if (cells.size() * values.size() > kMostCells) {
      throw UsageError{
          fmt::format("the comma lists make more than {} combinations; shorten them", kMostCells)};
    }
    std::vector<Cell> wider;
    for (Cell& cell : cells) {
      for (const std::int64_t value : values) {
        cell.values[option.name] = value;
        if (values.size() > 1) cell.at[coordinate_of(option)] = value;
        wider.push_back(cell);
      }
    }
    cells = std::move(wider);
  }
  return cells;
}

Params work_of(const Cell& cell) {
  return {{"samples", cell.values.at("samples")},
          {"small_elements", 1024},
          {"small_threads", 256},
          {"small_steps", 1},
          {"load_elements", cell.values.at("workload-size") * kElementsPerMb},
          {"load_threads", cell.values.at("threads-per-block")},
          {"load_steps", cell.values.at("load-intensity") * kStepsPerIntensity},
          {"seed", kSeed}};
}

/// Refuses a load that a display's watchdog would end, or that would keep the suite silent for so
/// long that it is taken to hang.
void require_bearable(const Device& device, const Params& work) {
  constexpr double kSpecialFunctionLanes = 16;
  constexpr double kLongestLoadS = 0.2;
  constexpr double kLongestCellS = 90;
  const double load_s =
      load_transcendentals(work) / kSpecialFunctionLanes / static_cast<double>(device.sm_count) /
      (1e3 * static_cast<double>(std::max<std::int64_t>(device.sm_clock_khz, 100'000)));
  if (load_s > kLongestLoadS) {
    throw UsageError{fmt::format(
        "one launch of the load would take {:.2f} s on this GPU, and {} s is the limit; lower "
        "--load-intensity or --workload-size",
        load_s, kLongestLoadS)};
  }
  // In two scenarios each sample pauses and waits for up to a load's time, and every turn ends with
  // loads still queued.
  const double cell_s = load_s * (1.5 * param(work, "samples") + 400);
  if (cell_s > kLongestCellS) {
    throw UsageError{fmt::format(
        "one combination would take {:.0f} s on this GPU, and {} s is the limit; lower --samples, "
        "--load-intensity or --workload-size",
        cell_s, kLongestCellS)};
  }
}

bool is_in_mode(const std::string& scenario, const std::string& mode) {
  if (scenario == "idle" || mode == "all") return true;
  return (scenario == "green") == (mode == "green-context");
}

/// CUPTI may lose records, so any number of samples up to `count` will do.
Planned traced(std::string name, const Cell& cell, std::size_t count) {
  return {.name = std::move(name),
          .at = cell.at,
          .work = work_of(cell),
          .count = count,
          .timer = Timer::tracer,
          .least_count = 1};
}

/// The SMs on which blocks run when there are enough of them to fill a partition.
Planned survey(std::string name, const Device& device) {
  return {.name = std::move(name),
          .work = {{"load_elements", device.sm_count * 4096},
                   {"load_threads", 256},
                   {"load_steps", 200},
                   {"seed", kSeed}},
          .count = kMostSamples,
          .timer = Timer::none,
          .least_count = 1};
}

}  // namespace

std::vector<OptionSpec> option_specs() {
  return {{"samples", "Launches of the small kernel in each scenario", "1000", 1, kMostSamples},
          {"load-intensity", "The load's work on each element", "20", 1, 1000},
          {"workload-size", "The load's buffer, in MB", "8", 1, 256},
          {"threads-per-block", "The load's block size", "512", 32, 1024},
          {.name = "mode",
           .help = "Plain streams, partitions or both",
           .fallback = "all",
           .choices = {"baseline", "green-context", "all"}}};
}

double load_transcendentals(const Params& work) {
  return 2 * param(work, "load_elements") * param(work, "load_steps");
}

Workload workload(const std::optional<Device>& device, const Options& options) {
  const std::vector<Cell> cells = cells_of(options);
  if (!device) return {};
  const std::string mode = choice_of(option_specs().back(), options);
  Workload planned;
  if (is_in_mode("green", mode)) {
    planned = {survey("small_partition", *device), survey("load_partition", *device)};
  }
  for (const Cell& cell : cells) {
    if (!options.empty()) require_bearable(*device, work_of(cell));
    const auto samples = static_cast<std::size_t>(cell.values.at("samples"));
    planned.push_back(traced("load_idle", cell, kLoadAloneSamples));
    for (const std::string scenario : kScenarios) {
      if (!is_in_mode(scenario, mode)) continue;
      planned.push_back(traced("start_" + scenario, cell, samples));
      planned.push_back(traced("exec_" + scenario, cell, samples));
      if (scenario == "idle") continue;
      planned.push_back(traced("load_" + scenario, cell, kLoadSamples));
      planned.back().overlaps = true;
    }
  }
  return planned;
}

}  // namespace warpgauge::green_context_suite
