#include "submit/wording.hpp"

#include <fmt/core.h>

#include "hardware/identity.hpp"
#include "support/text.hpp"

namespace warpgauge::submit {
namespace {

std::string file_text(const std::string& name, const std::string& content) {
  return fmt::format("{} ({} kB)", name, (content.size() + 999) / 1000);
}

}  // namespace

std::string disclosure_text(const RunTexts& run, const Results& results) {
  const Gpu& gpu = results.gpu.value();
  const Host& host = results.host;
  std::vector<std::string> suites;
  suites.reserve(results.suites.size());
  for (const auto& [name, suite] : results.suites) suites.push_back(name);
  const std::pair<const char*, std::string> rows[] = {
      {"Name", results.credit.name.value_or("(none)")},
      {"GitHub", results.credit.github.value_or("(none)")},
      {"Platform", results.credit.platform.value_or("(none)")},
      {"GPU", fmt::format("{}, driver {}", gpu.name, gpu.driver_version.value_or("unknown"))},
      {"Host",
       fmt::format("{}, {} CPUs, {}, kernel {}", host.cpu, host.cpu_count, host.os, host.kernel)},
      {"Measured", results.started_at},
      {"Suites", joined(suites, ", ")},
      {"Results", file_text(run.results_name, run.results)},
      {"Raw log", file_text(run.log_name, run.log)},
      {"Stored as", fmt::format("results/{}/{}.json", slug_of(gpu), results.id)}};
  std::string text = "If the run is approved, both of its files become public, in full:\n";
  for (const auto& [label, value] : rows)
    text += fmt::format("  {:<10} {}\n", label, printable(value));
  return text + "Your email address is not published.\n";
}

std::string status_text(const SubmissionStatus& status) {
  std::string text = status.id + ": " + status.state;
  if (status.reason) text += ": " + *status.reason;
  if (status.removal_requested) text += "; the reviewer has been asked to remove it";
  return text + "\n";
}

}  // namespace warpgauge::submit
