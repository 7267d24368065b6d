#include "analysis/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include "analysis/figures.hpp"
#include "analysis/load.hpp"
#include "hardware/identity.hpp"
#include "kit/spec/registry.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"
#include "validator/validate.hpp"

namespace warpgauge {
namespace {

/// Percent of the peers' speed under which a figure without a tolerance draws a remark.
constexpr double kLeastOtherPercent = 80;

using Judgements = std::vector<Judgement>;

/// A link that has lost lanes or a generation has at most half of its peak left. One that carried
/// more, even once, is whole, and what it lacks is the doing of the host or of its other guests.
bool has_whole_link(const std::vector<SuiteFigures>& suites) {
  return std::ranges::any_of(suites, [](const SuiteFigures& suite) {
    return std::ranges::any_of(suite.figures, [](const Figure& figure) {
      const Metric& metric = *figure.metric;
      const double fastest = metric.distribution ? metric.distribution->max : metric.value;
      return figure.spec->excused_by_fastest_sample && figure.peak && fastest > *figure.peak / 2;
    });
  });
}

/// The metric's cell in the first of the groups that has it.
const Cell* first_cell(const std::vector<const Group*>& groups, const MetricSpec& metric) {
  for (const Group* group : groups) {
    if (const Cell* const cell = group ? group->find(metric) : nullptr) return cell;
  }
  return nullptr;
}

Judgement judge(const SuiteSpec& suite, const Figure& figure, const Cell* peers,
                bool link_is_whole) {
  const MetricSpec& metric = *figure.spec;
  Judgement judged{&suite, &metric, figure.metric->value, figure.percent_of_peak()};
  if (peers != nullptr) judged.peers = peers->value;
  if (peers != nullptr && peers->value.median > 0 && judged.value > 0) {
    const double ratio = judged.value / peers->value.median;
    judged.percent_of_peers = 100 * (metric.better == Better::higher ? ratio : 1 / ratio);
    const bool excused = metric.excused_by_fastest_sample && link_is_whole;
    const Standing behind =
        metric.tolerance_percent && !excused ? Standing::failed : Standing::slow;
    judged.standing =
        *judged.percent_of_peers < least_percent_of_peers(metric) ? behind : Standing::normal;
  } else if (figure.is_below_floor()) {
    judged.standing = Standing::failed;
  }
  return judged;
}

/// Each figure is held against the first of the groups that has it.
Judgements judge_all(const Results& run, const std::vector<const Group*>& groups) {
  const std::vector<SuiteFigures> suites = figures_of(run);
  const bool link_is_whole = has_whole_link(suites);
  Judgements all;
  for (const SuiteFigures& suite : suites) {
    for (const Figure& figure : suite.figures) {
      if (figure.spec->better == Better::neither) continue;
      all.push_back(judge(*suite.spec, figure, first_cell(groups, *figure.spec), link_is_whole));
    }
  }
  return all;
}

template <class Predicate>
Judgements those(Judgements all, Predicate wanted) {
  std::erase_if(all, [&](const Judgement& judged) { return !wanted(judged); });
  return all;
}

Judgements failed_of(const Judgements& all) {
  return those(all, [](const Judgement& judged) { return judged.standing == Standing::failed; });
}

bool is_of_gpu(const Judgement& judged) {
  return judged.metric->subject == Subject::gpu;
}

bool decides_on_gpu(const Judgement& judged) {
  return is_of_gpu(judged) && can_fail(*judged.metric);
}

/// The figures by which peers can vouch for the GPU itself.
Judgements vouched_of(const Judgements& all) {
  return those(all, [](const Judgement& judged) {
    return decides_on_gpu(judged) && judged.percent_of_peers;
  });
}

/// "global read is at 85.0% of its peers' speed", of the worst of these.
std::string worst_text(const Judgements& figures) {
  const auto percent = [](const Judgement& judged) {
    return judged.percent_of_peers ? judged.percent_of_peers : judged.percent_of_peak;
  };
  const Judgement& worst = *std::ranges::min_element(figures, {}, percent);
  return fmt::format("{} {} is at {} of {}", worst.suite->name, worst.metric->key,
                     percent_text(percent(worst)),
                     worst.percent_of_peers ? "its peers' speed" : "the hardware's peak");
}

std::string failure_reason(const Judgements& failed) {
  const auto of_link = static_cast<std::size_t>(std::ranges::count(
      failed, Subject::link, [](const Judgement& judged) { return judged.metric->subject; }));
  const char* const what = of_link == 0               ? "This GPU is"
                           : of_link == failed.size() ? "This GPU's link to the host is"
                                                      : "This GPU and its link are";
  return fmt::format(
      "{} too slow: {}{}.", what, worst_text(failed),
      failed.size() > 1 ? fmt::format(", the worst of {} figures that fail", failed.size()) : "");
}

std::string no_peers_reason(const Judgements& all) {
  const Judgements of_gpu = those(all, decides_on_gpu);
  if (of_gpu.empty()) return "The run has no figure by which to judge the GPU itself.";
  const Judgements with_peak = those(of_gpu, [](const Judgement& judged) {
    return judged.metric->floor && judged.percent_of_peak;
  });
  return "There are no peers on record to hold this GPU against" +
         (with_peak.empty() ? "" : "; " + worst_text(with_peak)) + ".";
}

bool judges_the_gpu(const SuiteSpec& suite) {
  return std::ranges::any_of(suite.metrics, can_fail);
}

/// A crash or a wrong answer may be the GPU's fault, so the rest of the run cannot clear it.
std::optional<std::string> broken_suite_reason(const Results& run) {
  for (const auto& [spec, result, figures] : figures_of(run)) {
    if (result->status != Status::failed || !judges_the_gpu(*spec)) continue;
    return fmt::format("The {} suite failed ({}), so the GPU cannot be cleared. Run it again.",
                       spec->name, result->reason.value_or("no reason was logged"));
  }
  return std::nullopt;
}

std::pair<Verdict, std::string> verdict_of(const Results& run, const Judgements& all) {
  if (const Judgements failed = failed_of(all); !failed.empty()) {
    return {Verdict::fail, failure_reason(failed)};
  }
  if (const auto reason = broken_suite_reason(run)) return {Verdict::inconclusive, *reason};
  const Judgements vouched = vouched_of(all);
  if (vouched.empty()) return {Verdict::inconclusive, no_peers_reason(all)};
  return {Verdict::pass,
          "This GPU is as fast as its peers: at its weakest, " + worst_text(vouched) + "."};
}

/// The slow figures, but for those that only follow from a failure: a narrow link slows every
/// transfer, and the host is not to blame for that.
Judgements slow_on_their_own(const Judgements& all) {
  const Judgements failed = failed_of(all);
  return those(all, [&failed](const Judgement& judged) {
    const Subject subject = judged.metric->subject;
    const auto drags_it = [&](const Judgement& cause) {
      return cause.metric->subject == subject ||
             (cause.suite == judged.suite && subject != Subject::cpu);
    };
    return judged.standing == Standing::slow && std::ranges::none_of(failed, drags_it);
  });
}

void remark_on_slow_figures(Assessment& assessment) {
  const Judgements slow = slow_on_their_own(assessment.figures);
  if (const Judgements of_host = those(slow, std::not_fn(is_of_gpu)); !of_host.empty()) {
    assessment.remarks.push_back({"slow_host", "The host is slow: " + worst_text(of_host) +
                                                   ". That is no fault of the GPU."});
  }
  if (const Judgements of_gpu = those(slow, is_of_gpu); !of_gpu.empty()) {
    assessment.remarks.push_back(
        {"slow_figure",
         "Of the figures that vary too much to fail a GPU, " + worst_text(of_gpu) + "."});
  }
}

void remark_on_absent_suites(Assessment& assessment, const Results& run) {
  std::vector<std::string> absent;
  for (const SuiteSpec* suite : current_suites()) {
    const auto found = run.suites.find(suite->name);
    const bool measured = found != run.suites.end() && found->second.status == Status::ok;
    if (!measured && suite->in_default_run && judges_the_gpu(*suite)) absent.push_back(suite->name);
  }
  if (absent.empty()) return;
  assessment.remarks.push_back(
      {"not_measured", "Not measured, and so not judged: " + joined(absent, ", ") + "."});
}

/// Tells whether the cap alone accounts for what the stock cards show.
void remark_on_capped_peers(Assessment& assessment, const Results& run, const Group& capped) {
  const Judgements vouched = vouched_of(judge_all(run, {&capped}));
  if (vouched.empty()) return;
  assessment.remarks.push_back(
      {"capped_peers",
       fmt::format("Against {} with the same cap it would {}: at its weakest, {}.",
                   count_text(std::ssize(capped.runs), "run"),
                   failed_of(vouched).empty() ? "pass" : "fail", worst_text(vouched))});
}

/// Sorts what is unusual about the run into what may explain a failure, and the rest.
void explain(Assessment& assessment, const Results& run, const Record& peers) {
  std::vector<Circumstance> all = handicaps_of(*run.gpu, peers.runs);
  for (Circumstance& found : disturbances_of(run)) all.push_back(std::move(found));
  const Judgements failed = failed_of(assessment.figures);
  for (Circumstance& found : all) {
    const bool is_cause = std::ranges::any_of(failed, [&found](const Judgement& judged) {
      return found.explains(*judged.suite, *judged.metric);
    });
    (is_cause ? assessment.causes : assessment.remarks).push_back(std::move(found));
  }
  if (failed.empty() || !assessment.causes.empty()) return;
  assessment.causes.push_back(
      {"unexplained",
       "Nothing in the log explains it. Run again; if it repeats, show the report "
       "to whoever provides the machine."});
}

std::vector<std::string> ids_of_peers(const Judgements& all,
                                      const std::vector<const Group*>& groups,
                                      const Record& peers) {
  std::set<std::string> ids;
  for (const Judgement& judged : all) {
    if (!judged.peers || judged.metric->subject == Subject::cpu) continue;
    for (const Contribution& peer : first_cell(groups, *judged.metric)->runs) {
      ids.insert(peers.runs[peer.run].id);
    }
  }
  return {ids.begin(), ids.end()};
}

}  // namespace

bool can_fail(const MetricSpec& metric) {
  return metric.tolerance_percent || metric.floor;
}

double least_percent_of_peers(const MetricSpec& metric) {
  return metric.tolerance_percent ? 100 - *metric.tolerance_percent : kLeastOtherPercent;
}

Assessment assess(const Results& run, const Record& peers) {
  Assessment assessment{.run_id = run.id, .gpu = run.gpu, .warnings = peers.warnings};
  if (const auto unfit = unfit_for_record(run)) {
    assessment.reason = "This run cannot be checked: " + *unfit + ".";
    return assessment;
  }
  // Stock cards come first: whoever rents a capped one wants to know what the cap costs.
  const Group* const stock = peers.find_gpu(slug_of(*run.gpu));
  const Group* const alike = peers.find_gpu(gpu_key_of(*run.gpu));
  const std::vector groups{stock, alike, peers.find_cpu(cpu_key_of(run.host))};
  assessment.figures = judge_all(run, groups);
  assessment.peer_ids = ids_of_peers(assessment.figures, groups, peers);
  std::tie(assessment.verdict, assessment.reason) = verdict_of(run, assessment.figures);
  explain(assessment, run, peers);
  if (stock && alike && stock != alike) remark_on_capped_peers(assessment, run, *alike);
  remark_on_slow_figures(assessment);
  remark_on_absent_suites(assessment, run);
  return assessment;
}

Assessment assess(const Results& run, const std::filesystem::path& folder) {
  return assess(run, run.gpu ? load_peers(folder, run) : Record{});
}

std::string_view name_of(Verdict verdict) {
  return std::array{"pass", "fail", "inconclusive"}.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Standing standing) {
  return std::array{"normal", "slow", "failed", "unknown"}.at(static_cast<std::size_t>(standing));
}

}  // namespace warpgauge
