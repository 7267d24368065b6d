#include <iostream>
#include <memory>

#include "cli/warpgauge/answer.hpp"
#include "cli/warpgauge/commands.hpp"
#include "cli/warpgauge/judging.hpp"
#include "cli/warpgauge/measuring.hpp"
#include "harness/destination.hpp"
#include "harness/interrupt.hpp"
#include "harness/machine_run.hpp"
#include "harness/unlisted_cards.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/time.hpp"

namespace warpgauge::cli {
namespace {

namespace fs = std::filesystem;

struct CheckFlags : MeasuringFlags, AnswerFlags, JudgingFlags {
  std::vector<std::string> paths;
  std::optional<std::string> device, out;
};

Answer check_files(const CheckFlags& flags, const FleetOptions& options) {
  if (flags.device || flags.burn || flags.out) {
    throw UsageError{
        "--device, --burn and --out are for measuring; leave them out, or name no file"};
  }
  Answer answer{.fleet = survey({.paths = {flags.paths.begin(), flags.paths.end()}}, options),
                .is_of_one_file = flags.paths.size() == 1 && !is_folder(flags.paths.front())};
  if (!answer.fleet.has_runs() && answer.fleet.host.causes.empty())
    answer.absence = "There is no run to judge in " + joined(flags.paths, ", ") + ".";
  return answer;
}

/// A folder that cannot be written must not keep a bad GPU from being found.
std::vector<Target> targets_for(const std::vector<NumberedGpu>& gpus, const CheckFlags& flags) {
  std::vector<Target> targets;
  targets.reserve(gpus.size());
  for (const NumberedGpu& gpu : gpus) {
    try {
      if (flags.out) create_folder(*flags.out);
      targets.push_back(
          {gpu, claim_destination(flags.out, gpu, gpus.size() > 1, time_text(now(), "%F"))});
    } catch (const Error& error) {
      targets.push_back({.gpu = gpu,
                         .results_path = fs::path{flags.out.value_or("")} /
                                         ("gpu" + std::to_string(gpu.index) + ".json"),
                         .obstacle = error.what()});
    }
  }
  return targets;
}

std::vector<Target> save_unlisted(const std::vector<HealthRun>& runs, const CheckFlags& flags) {
  std::vector<Target> targets;
  for (const HealthRun& run : runs) {
    const NumberedGpu gpu{.gpu = run.log.fingerprint.gpu.value_or(Gpu{})};
    Target& target = targets.emplace_back(targets_for({gpu}, flags).front());
    target.unsaved = write_health_run(run, target.results_path, target.obstacle);
    target.saved = !target.unsaved;
  }
  return targets;
}

/// The machine's own run, after those of its GPUs. Empty if there is nothing to put into one.
std::optional<Target> check_machine(RunRequest request, const std::vector<Target>& gpus,
                                    const CheckFlags& flags) {
  MachineTarget machine = machine_of_targets(gpus);
  request.suites = machine_suites_for_check(machine.gpus);
  if (interrupted() || gpus.empty() || request.suites.empty()) return std::nullopt;
  try {
    machine.files.results_path = claim_machine_destination(flags.out, true, time_text(now(), "%F"));
  } catch (const Error& error) {
    machine.files = {.results_path = fs::path{flags.out.value_or("")} / "machine.json",
                     .obstacle = error.what()};
  }
  measure_machine(request, machine);
  return machine.files;
}

Answer measure_and_check(const CheckFlags& flags, const FleetOptions& options) {
  RunRequest request = request_for(suites_for_check(), flags);
  request.gives_up_early = true;
  const std::string device = flags.device.value_or("all");
  Inventory node = probe_node(request.programs, request.stall_limit);
  const std::vector<HealthRun> unlisted = runs_of_unlisted_cards(node, request, device);
  if (node.gpus.empty() && !node.unreachable.empty())
    std::cerr << "warning: no GPU could be measured: " << printable(node.absence) << '\n';
  const Inventory inventory = narrowed(node, unlisted.empty() ? device : "all");
  request.gpu_count = std::ssize(node.gpus);
  FleetSources sources;
  if (std::optional<NodeNote> note = unlisted.empty() || !inventory.unreachable.empty()
                                         ? note_on_unmeasured(inventory, flags.out)
                                         : std::nullopt) {
    if (note->problem) return {.absence = note->problem};
    sources.notes.push_back(std::move(*note));
  }
  std::vector<Target> targets = targets_for(inventory.gpus, flags);
  if (!targets.empty()) measure(request, targets);
  if (std::optional<Target> machine = check_machine(request, targets, flags))
    targets.push_back(std::move(*machine));
  std::ranges::move(save_unlisted(unlisted, flags), std::back_inserter(targets));
  for (Target& target : targets) {
    if (target.unsaved) sources.unsaved.push_back(std::move(*target.unsaved));
    if (!target.saved) continue;
    std::cerr << "Saved as " << printable(target.results_path.string()) << '\n';
    sources.paths.push_back(target.results_path);
  }
  std::cerr << '\n';
  Answer answer{survey(sources, options)};
  if (answer.fleet.gpus.empty() && answer.fleet.unreadable.empty())
    answer.absence = "The check was stopped before it had measured anything.";
  return answer;
}

Exit check(const CheckFlags& flags) {
  return give_answer(flags, [&flags] {
    const FleetOptions options = fleet_options_of(flags, flags.out);
    return flags.paths.empty() ? measure_and_check(flags, options) : check_files(flags, options);
  });
}

}  // namespace

Command check_command() {
  const auto flags = std::make_shared<CheckFlags>();
  flags->stall_limit_s = 30;
  std::vector<Parameter> own{
      {"FILE", "Results files, or folders of them, to judge in place of measuring", &flags->paths},
      {"--device", "A GPU's number or UUID, a comma list of them, or all (the default)",
       &flags->device},
      {"--out", "The folder to save the runs in; by default, this one", &flags->out}};
  return {
      .name = "check",
      .summary = "Tell whether a GPU is good: measure it, or judge saved runs",
      .details =
          "With no file it measures every visible GPU, in about five seconds. It works offline.\n"
          "Exit codes: 0 pass, 1 fail or an invalid FILE, 3 inconclusive or an outlier.",
      .example = "warpgauge check --expect 8xH100 --burn 10m",
      .parameters = with_measuring_parameters(
          with_answer_parameters(with_judging_parameters(std::move(own), *flags), *flags), *flags),
      .run = [flags] { return check(*flags); },
      .exit_is_verdict = true};
}

}  // namespace warpgauge::cli
