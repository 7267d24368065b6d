#include <algorithm>

#include "hardware/architectures.hpp"
#include "hardware/identity.hpp"
#include "hardware/limits.hpp"
#include "site/pages.hpp"
#include "site/views.hpp"
#include "support/numbers.hpp"

namespace warpgauge::site {
namespace {

/// A cell of the hardware list, which sorts by `number`. Drivers give 0 for what they do not know.
Value number_cell(double number, const std::string& text) {
  return View{{"sort", exact_text(number)}, {"text", number > 0 ? Value{text} : Value{false}}};
}

Value number_cell(std::int64_t number) {
  return number_cell(static_cast<double>(number), std::to_string(number));
}

Value peak_cell(const std::optional<Limit>& limit) {
  if (!limit || limit->nominal) return View{{"text", false}};
  return number_cell(limit->peak, number_text(limit->peak));
}

View hardware_row(const Processor& processor) {
  const Gpu& gpu = processor.group->fingerprint.gpu.value();
  const Limits limits = limits_of(gpu);
  const double l2_mib = static_cast<double>(gpu.l2_bytes) / (1 << 20);
  return {{"label", processor.label},
          {"folder", folder_of(processor)},
          {"generation", processor.section},
          {"cells",
           List{number_cell(capability_of(gpu), gpu.compute_capability), number_cell(gpu.sm_count),
                number_cell(gpu.sm_clock_khz / 1000), number_cell(nominal_memory_gb(gpu)),
                number_cell(gpu.bus_width_bits), number_cell(l2_mib, number_text(l2_mib)),
                peak_cell(limits.memory_gbs), peak_cell(limits.fp32_tflops),
                number_cell(std::ssize(processor.group->runs))}}};
}

/// The best GPU by the suite's first headline figure.
Value leader_view(const Suite& suite, const std::vector<const Processor*>& gpus) {
  const auto metric = std::ranges::find_if(suite.spec->metrics, &MetricSpec::headline);
  if (metric == suite.spec->metrics.end()) return false;
  const double sign = metric->better == Better::lower ? -1 : 1;
  const Processor* leader = nullptr;
  double best = 0;
  for (const Processor* gpu : gpus) {
    const Cell* const cell = gpu->group->find(*metric);
    if (cell == nullptr || (leader != nullptr && sign * cell->value.median <= sign * best))
      continue;
    leader = gpu;
    best = cell->value.median;
  }
  if (leader == nullptr) return false;
  return View{{"key", metric->key},         {"is_ranked", metric->better != Better::neither},
              {"value", number_text(best)}, {"unit", metric->unit},
              {"label", leader->label},     {"href", runs_href(*leader, {&suite, &*metric})}};
}

Value tally_view(std::size_t count, const std::string& noun) {
  return View{{"count", std::to_string(count)}, {"noun", count == 1 ? noun : noun + "s"}};
}

}  // namespace

void write_home_page(const Site& site) {
  const std::vector<const Processor*> gpus = site.catalog.all(Kind::gpu);
  List hardware, suites;
  for (const Processor* gpu : gpus) hardware.emplace_back(hardware_row(*gpu));
  for (const Suite& suite : site.catalog.suites) {
    if (!is_current(suite)) continue;
    suites.emplace_back(View{
        {"id", suite.id}, {"summary", suite.spec->summary}, {"leader", leader_view(suite, gpus)}});
  }
  std::size_t figures = 0;
  for (const Processor& one : site.catalog.processors) figures += one.group->cells.size();
  const List tallies{tally_view(gpus.size(), "GPU"), tally_view(site.record.runs.size(), "run"),
                     tally_view(suites.size(), "suite"), tally_view(figures, "figure")};
  site.write({.path = "index.html",
              .content = "home",
              .title = "Measured NVIDIA GPUs",
              .description = "What NVIDIA GPUs really do, with the raw log behind every number.",
              .view = {{"has_gpus", !gpus.empty()},
                       {"tallies", tallies},
                       {"hardware", hardware},
                       {"suites", suites}}});
}

}  // namespace warpgauge::site
