#include "report/prometheus.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "support/numbers.hpp"
#include "support/text.hpp"

namespace warpgauge {
namespace {

/// Without control characters, JSON escapes just what Prometheus does. It also replaces bytes that
/// are no UTF-8, for which a collector would drop the whole file.
std::string label(std::string_view name, std::string_view value) {
  return fmt::format("{}={}", name,
                     Json(printable(value)).dump(-1, ' ', false, Json::error_handler_t::replace));
}

/// All samples of one metric, which must stand together.
struct Gauge {
  std::string_view name, help;
  std::string samples;

  void add(const std::string& labels, double value) {
    samples += fmt::format("warpgauge_{}{} {}\n", name, labels.empty() ? "" : "{" + labels + "}",
                           exact_text(value));
  }
  void add_flag(const std::string& labels, bool holds) { add(labels, holds ? 1 : 0); }

  [[nodiscard]] std::string text() const {
    if (samples.empty()) return "";
    return fmt::format("# HELP warpgauge_{0} {1}\n# TYPE warpgauge_{0} gauge\n{2}", name, help,
                       samples);
  }
};

/// A replaced card has its predecessor's node and number, and no two series may have equal labels.
std::string labels_of(const FleetGpu& gpu, bool identify, std::set<std::string>& taken) {
  const NodeFacts node = gpu.node.value_or(NodeFacts{});
  const std::string number = gpu.node ? number_of(node) : gpu.file.string();
  for (int copy = 1;; ++copy) {
    std::string labels = label("node", node.node) + "," +
                         label("gpu", copy == 1 ? number : fmt::format("{} ({})", number, copy));
    if (identify && node.uuid) labels += "," + label("uuid", *node.uuid);
    if (taken.insert(labels).second) return labels;
  }
}

/// Each code once.
template <class T>
void add_codes(Gauge& gauge, const std::string& prefix, const std::vector<T>& all) {
  std::set<std::string_view> codes;
  for (const T& one : all) codes.insert(one.code);
  for (const std::string_view code : codes) gauge.add(prefix + label("code", code), 1);
}

std::string gpus_text(const Fleet& fleet, bool identify) {
  Gauge verdicts{"gpu_verdict", "1 for the verdict that the GPU has, and 0 for the other two."};
  Gauge outliers{"gpu_outlier", "1 if the GPU is clearly slower than the others of its model."};
  Gauge causes{"gpu_cause", "1 for each reason why the GPU needs a look."};
  Gauge remarks{"gpu_remark", "1 for each remark on the GPU."};
  Gauge infos{"gpu_info", "Always 1. The labels give the GPU's model and driver."};
  Gauge speeds{"gpu_speed_ratio", "The GPU's weakest figure over the median of its model."};
  Gauge nvlinks{"gpu_nvlinks_up", "The GPU's NVLinks that are up."};
  Gauge figures{"gpu_figure", "A measured figure, in the unit that its label names."};
  std::set<std::string> taken;
  for (const FleetGpu& gpu : fleet.gpus) {
    const std::string labels = labels_of(gpu, identify, taken), prefix = labels + ",";
    for (const Verdict verdict : {Verdict::pass, Verdict::inconclusive, Verdict::fail})
      verdicts.add_flag(prefix + label("verdict", name_of(verdict)), gpu.verdict == verdict);
    if (!fleet.models.empty()) outliers.add_flag(labels, gpu.outlier);
    add_codes(causes, prefix, gpu.causes);
    add_codes(remarks, prefix, gpu.remarks);
    if (gpu.gpu) {
      infos.add(prefix + label("model", gpu.gpu->name) + "," +
                    label("driver", gpu.gpu->driver_version.value_or("")),
                1);
    }
    if (const auto percent = gpu.percent_of_fleet()) speeds.add(labels, *percent / 100);
    if (gpu.nvlinks) nvlinks.add(labels, static_cast<double>(*gpu.nvlinks));
    std::set<std::string> shown;  // Two revisions of a suite may have the same metric.
    for (const FleetFigure& figure : gpu.figures) {
      const std::string which =
          joined({label("suite", figure.suite->name), label("metric", figure.metric->key),
                  label("unit", figure.metric->unit)},
                 ",");
      if (figure.metric->verdict_title && shown.insert(which).second)
        figures.add(prefix + which, figure.value);
    }
  }
  return verdicts.text() + outliers.text() + causes.text() + remarks.text() + infos.text() +
         speeds.text() + nvlinks.text() + figures.text();
}

}  // namespace

std::string prometheus_text(const Fleet& fleet, bool identify) {
  Gauge needs_look{"needs_look", "1 if anything needs a look, or if there was no GPU to judge."};
  Gauge gpus{"gpus", "The GPUs that were judged."};
  Gauge unreadable{"unreadable_files", "The files that could not be judged."};
  Gauge remarks{"fleet_remark", "1 for each remark on more than one GPU."};
  Gauge missing{"node_missing", "1 if the node did not account for all of its GPUs."};
  Gauge slow{"node_slow", "1 if most GPUs of the node lag behind the fleet."};
  needs_look.add_flag("", fleet.needs_look());
  gpus.add("", static_cast<double>(fleet.gpus.size()));
  unreadable.add("", static_cast<double>(fleet.unreadable.size()));
  add_codes(remarks, "", fleet.remarks);
  for (const FleetNode& node : fleet.nodes) {
    missing.add_flag(label("node", node.name), node.missing.has_value());
    slow.add_flag(label("node", node.name), node.slow);
  }
  return needs_look.text() + gpus.text() + unreadable.text() + remarks.text() + missing.text() +
         slow.text() + gpus_text(fleet, identify);
}

}  // namespace warpgauge
