#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/text.hpp"
#include "validator/rules.hpp"

namespace warpgauge {
namespace {

std::optional<Workload> expected_workload(const SuiteRun& run, Findings& findings) {
  const std::string place = place_in(run.log, run.block.line);
  if (run.spec.kind == RunKind::gpu && run.spec.needs_gpu && !run.machine.gpu) {
    findings.push_back(
        {Code::device_mismatch, place, "a GPU for " + run.block.suite, "none in the fingerprint"});
    return std::nullopt;
  }
  try {
    require_valid(run.spec.options, run.block.options);
    if (run.machine.topology)
      return run.spec.machine_workload(*run.machine.topology, run.block.options);
    return run.spec.workload(run.machine.gpu, run.block.options);
  } catch (const UsageError& error) {
    findings.push_back({Code::workload_mismatch, place, "options that the suite takes",
                        std::string{"that "} + error.what()});
    return std::nullopt;
  }
}

void validate_series(const Planned& planned, const Series& series, const std::string& place,
                     Findings& findings) {
  const std::string label = label_of(series.name, series.at);
  if (series.work != planned.work) {
    findings.push_back({Code::workload_mismatch, place,
                        fmt::format("{} with {}", label, to_text(planned.work)),
                        to_text(series.work)});
  }
  if (series.kind != kind_of(planned.timer)) {
    findings.push_back(
        {Code::workload_mismatch, place, "the samples of " + label + " in their unit", "another"});
  }
  const std::size_t count = series.samples.size();
  if (count == planned.earlier_count) return;
  if (count > planned.count || count < planned.least_count.value_or(planned.count)) {
    findings.push_back({Code::sample_count, place,
                        fmt::format("{} samples of {}", planned.count, label),
                        std::to_string(count)});
  }
}

/// The names that the block says it skipped.
std::set<std::string> validate_skips(const SuiteRun& run, const Workload& workload,
                                     Findings& findings) {
  std::set<std::string> skipped;
  for (const Skip& skip : run.block.skips) {
    const std::string place = place_in(run.log, skip.line);
    if (std::ranges::count(workload, skip.name, &Planned::name) == 0) {
      findings.push_back(
          {Code::foreign_record, place, "a variant of " + run.block.suite, skip.name});
    } else if (!skipped.insert(skip.name).second) {
      findings.push_back({Code::repeated_record, place, "one skip of " + skip.name, "another"});
    } else {
      findings.push_back({Code::variant_skipped, run.place(), skip.name, "none: " + skip.reason});
    }
  }
  return skipped;
}

void note_options(const SuiteRun& run, Findings& findings) {
  std::vector<std::string> words;
  for (const auto& [name, value] : run.block.options)
    words.push_back(fmt::format("--{} {}", name, value));
  if (is_canonical(run.spec, run.block.options)) return;
  findings.push_back(
      {Code::not_canonical, run.place(), "the canonical workload", joined(words, " ")});
}

}  // namespace

std::optional<std::vector<Measured>> validate_workload(const SuiteRun& run, Findings& findings) {
  const auto findings_before = std::ssize(findings);
  std::optional<Workload> workload = expected_workload(run, findings);
  if (!workload) return std::nullopt;
  if (run.spec.endurance && run.block.series.size() < workload->size()) {
    findings.push_back({Code::partial_run, run.place(), fmt::format("{} series", workload->size()),
                        fmt::format("{}, as it was stopped early", run.block.series.size())});
    workload->resize(std::max<std::size_t>(run.block.series.size(), 1));
  }
  note_options(run, findings);
  const std::set<std::string> skipped = validate_skips(run, *workload, findings);

  std::map<std::pair<std::string, Params>, Measured> slots;
  for (const Planned& planned : *workload) {
    if (!skipped.contains(planned.name)) slots[{planned.name, planned.at}] = {planned, nullptr};
  }
  // Derivations may rely on the order of a sweep's points, as when its value is the last one.
  std::map<std::string, std::vector<Params>> logged_order, planned_order;
  for (const Series& series : run.block.series) {
    const std::string place = place_in(run.log, series.line);
    const std::string label = label_of(series.name, series.at);
    const auto slot = slots.find({series.name, series.at});
    if (slot == slots.end()) {
      findings.push_back(
          {Code::foreign_record, place, "a series of the workload of " + run.block.suite, label});
    } else if (slot->second.series != nullptr) {
      findings.push_back({Code::repeated_record, place, "one series of " + label, "another"});
    } else {
      slot->second.series = &series;
      logged_order[series.name].push_back(series.at);
      validate_series(slot->second.planned, series, place, findings);
    }
  }
  std::vector<Measured> measured;
  for (const Planned& planned : *workload) {
    if (skipped.contains(planned.name)) continue;
    const Measured& slot = slots.at({planned.name, planned.at});
    if (slot.series == nullptr && planned.is_optional) continue;
    measured.push_back(slot);
    if (measured.back().series != nullptr) {
      planned_order[planned.name].push_back(planned.at);
    } else {
      findings.push_back({Code::missing_record, place_in(run.log, run.block.line),
                          "a series of " + label_of(planned.name, planned.at), "none"});
    }
  }
  if (logged_order != planned_order) {
    findings.push_back({Code::workload_mismatch, place_in(run.log, run.block.line),
                        "the points of each sweep in the workload's order", "another order"});
  }
  const bool matches = std::none_of(findings.begin() + findings_before, findings.end(),
                                    [](const Finding& finding) { return is_error(finding.code); });
  return matches ? std::optional{std::move(measured)} : std::nullopt;
}

}  // namespace warpgauge
