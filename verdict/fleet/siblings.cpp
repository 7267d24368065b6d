#include "verdict/fleet/siblings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "hardware/identity.hpp"
#include "hardware/models.hpp"
#include "record/labels.hpp"
#include "support/statistics.hpp"
#include "support/text.hpp"

namespace warpgauge {
namespace {

/// From this many cards on, their deviation is known well enough to stand for what is healthy.
constexpr std::size_t kManyCards = 24;
/// Percent. Healthy cards of one model differ by up to 2%.
constexpr double kLeastDeficitPercent = 4;
/// Percent. A healthy link on a busy host was 32% behind; half its lanes would cost it 50%.
constexpr double kLeastLinkDeficitPercent = 40;
/// Turns a median absolute deviation into the standard deviation of a normal distribution.
constexpr double kMadToDeviation = 1.4826;

/// An outlier is behind the median by both of these.
struct Margin {
  double percent;
  double deviations;
  bool cards_are_alike = false;  ///< Healthy ones differ by less than `percent`.
};

/// Where healthy cards differ by more than the least deficit, only the deviations guard them, and
/// thousands of cards need more of those than a few do.
Margin margin_of(const MetricSpec& metric, const Gpu& gpu, std::size_t cards) {
  const double tolerance = metric.tolerance_percent.value_or(kGpuTolerancePercent);
  if (metric.subject != Subject::gpu) return {std::max(tolerance, kLeastLinkDeficitPercent), 5};
  // A rate follows the clock. Server cards hold theirs under plain arithmetic; other cards, and all
  // cards under a tensor load, run as fast as their own silicon allows.
  const Model* const model = find_model(gpu);
  const bool holds_clock = metric.aspect == Aspect::arithmetic && model != nullptr && model->server;
  if (tolerance <= kGpuTolerancePercent || holds_clock) return {kLeastDeficitPercent, 3.5, true};
  // A figure that jumps between two values from run to run can have a deviation near zero.
  return {std::max(cards >= kManyCards ? kLeastDeficitPercent : tolerance * 2 / 3,
                   metric.scatter_percent.value_or(0)),
          5};
}

struct ModelCards {
  FleetModel model;
  Gpu gpu;
};

/// A power cap is a setting, so capped cards are held against the others of their model.
Gpu uncapped(Gpu gpu) {
  gpu.power_limit_mw = gpu.default_power_limit_mw;
  return gpu;
}

std::vector<ModelCards> by_model(const std::vector<Card>& cards) {
  Record editions;
  std::vector<ModelCards> models;
  for (std::size_t index = 0; index < cards.size(); ++index) {
    std::optional<Gpu> gpu = cards[index].speaker().inspection.gpu;
    if (!gpu) continue;
    gpu = uncapped(*gpu);
    const Group* edition = editions.find_edition(slug_of(*gpu), *gpu);
    if (edition == nullptr) {
      edition = &editions.gpus.emplace_back(Group{.fingerprint = {gpu}});
      models.push_back({{gpu_label(*gpu)}, *gpu});
    }
    models[static_cast<std::size_t>(edition - editions.gpus.data())].model.gpus.push_back(index);
  }
  return models;
}

/// One card's figure.
struct Sibling {
  Card* card;
  Judgement* figure;
  double value;
  double percent = 100;  ///< Of the median's speed.
};

/// When half of the cards are slow, the median lies among them and none stands out from it.
std::optional<Observation> unevenness(const std::vector<Sibling>& all, const Statistics& speeds,
                                      const Margin& margin, const std::string& model) {
  const double least = speeds.percentile(75) * (1 - margin.percent / 100);
  if (all.size() <= kFewestSiblings || speeds.percentile(25) >= least) return std::nullopt;
  std::vector<std::string> slower;
  bool is_asked_for = false;
  for (const Sibling& one : all) {
    if (one.percent >= least) continue;
    one.card->lags = true;
    is_asked_for = is_asked_for || one.card->is_asked_for();
    slower.push_back(label_of(one.card->node, one.card->speaker().file));
  }
  if (!is_asked_for) return std::nullopt;
  return Observation{
      VerdictCode::uneven_model,
      fmt::format("The cards of the model {} are uneven: in \"{}\", {} of {} are over "
                  "{:.0f}% slower than the fastest quarter. They are {}.",
                  model, title_of(*all.front().figure->metric), slower.size(), all.size(),
                  margin.percent, some_of(slower))};
}

std::optional<Observation> compare_figure(std::vector<Sibling>& all, ModelCards& cards) {
  const MetricSpec& metric = *all.front().figure->metric;
  std::vector<double> values, speeds, distances;
  values.reserve(all.size());
  for (const Sibling& one : all) values.push_back(one.value);
  ModelFigure& figure = cards.model.figures.emplace_back(
      ModelFigure{all.front().figure->suite, &metric, summary_of(std::move(values))});
  if (all.size() < kFewestSiblings) return std::nullopt;
  for (Sibling& one : all) {
    one.percent = hold_against(metric, one.value, figure.value, 0).percent;
    speeds.push_back(one.percent);
    distances.push_back(std::abs(one.percent - 100));
  }
  const Margin margin = margin_of(metric, cards.gpu, all.size());
  const double deviation = kMadToDeviation * Statistics{distances}.median();
  const double least_percent = 100 - std::max(margin.percent, margin.deviations * deviation);
  figure.least_percent = least_percent;
  std::size_t outliers = 0;
  for (const Sibling& one : all) {
    one.figure->siblings = hold_against(metric, one.value, figure.value, least_percent);
    if (!one.figure->lags_siblings()) continue;
    one.card->lags = true;
    ++outliers;
  }
  if (!margin.cards_are_alike || 4 * outliers >= all.size()) return std::nullopt;
  return unevenness(all, Statistics{speeds}, margin, cards.model.label);
}

RuleOutput compare_model(ModelCards& model, std::vector<Card>& cards) {
  std::vector<const MetricSpec*> order;
  std::map<const MetricSpec*, std::vector<Sibling>> by_metric;
  for (const std::size_t index : model.model.gpus) {
    const auto add = [&](Judgement& figure) {
      if (!figure.for_siblings) return;
      std::vector<Sibling>& all = by_metric[figure.metric];
      if (all.empty()) order.push_back(figure.metric);
      all.push_back({&cards[index], &figure, *figure.for_siblings});
    };
    for (Judgement& figure : cards[index].speaker().inspection.figures) add(figure);
    for (EarlierFigure& earlier : cards[index].earlier_figures) add(earlier.figure);
  }
  RuleOutput found;
  for (const MetricSpec* metric : order) {
    std::optional<Observation> uneven = compare_figure(by_metric[metric], model);
    if (uneven && found.observations.empty()) found.add(std::move(*uneven));
  }
  if (model.model.gpus.size() < kFewestSiblings && !model.gpu.without_cuda.value_or(false)) {
    found.add(Observation{
        VerdictCode::too_few_to_compare,
        fmt::format("Finding outliers takes {} cards of a model, and the runs have {} of the {}.",
                    kFewestSiblings, model.model.gpus.size(), model.model.label)});
  }
  return found;
}

}  // namespace

SiblingReport hold_against_siblings(std::vector<Card>& cards) {
  SiblingReport report;
  for (ModelCards& model : by_model(cards)) {
    RuleOutput found = compare_model(model, cards);
    std::erase_if(model.model.gpus, [&cards](std::size_t i) { return !cards[i].is_asked_for(); });
    if (model.model.gpus.empty()) continue;
    report.found.add(std::move(found));
    report.models.push_back(std::move(model.model));
  }
  return report;
}

void hold_against_fleet(Card& card, const std::vector<FleetModel>& models) {
  Inspection& run = card.speaker().inspection;
  if (!run.gpu) return;
  const auto model = std::ranges::find(models, gpu_label(uncapped(*run.gpu)), &FleetModel::label);
  if (model == models.end()) return;
  for (Judgement& judged : run.figures) {
    const auto usual = std::ranges::find(model->figures, judged.metric, &ModelFigure::metric);
    if (!judged.for_siblings || usual == model->figures.end()) continue;
    if (const std::optional<double> least_percent = usual->least_percent)
      judged.siblings =
          hold_against(*judged.metric, *judged.for_siblings, usual->value, *least_percent);
  }
}

}  // namespace warpgauge
