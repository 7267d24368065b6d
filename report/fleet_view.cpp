#include "report/fleet_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/verdict_view.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace warpgauge {
namespace {

std::int64_t count_with(const Fleet& fleet, std::string_view result) {
  return std::ranges::count(fleet.gpus, result, result_of);
}

void add_section(Document& document, std::string title, Table table) {
  if (table.rows.empty()) return;
  document.emplace_back(Heading{2, std::move(title)});
  document.emplace_back(without_empty_columns(std::move(table)));
}

void add_section(Document& document, std::string title, std::vector<std::string> items) {
  if (items.empty()) return;
  document.emplace_back(Heading{2, std::move(title)});
  document.emplace_back(List{std::move(items)});
}

Table gpus_table(const Fleet& fleet) {
  Table table{{{"Node", Align::left},
               {"GPU", Align::left},
               {"Result", Align::left},
               {"Cause", Align::left}}};
  for (const FleetGpu* gpu : worst_first(fleet)) {
    if (!gpu->needs_look()) break;
    table.rows.push_back(
        {gpu->node ? gpu->node->node : gpu->file.string(), gpu->node ? number_of(*gpu->node) : "",
         result_of(*gpu) == "outlier" ? "OUTLIER" : verdict_word(gpu->verdict), cause_text(*gpu)});
  }
  return table;
}

Table missing_table(const Fleet& fleet) {
  Table table{{{"Node", Align::left}, {"What happened", Align::left}}};
  for (const FleetNode& node : fleet.nodes) {
    if (node.missing) table.rows.push_back({node.name, *node.missing});
  }
  return table;
}

std::vector<std::string> remark_texts(const Fleet& fleet, bool needs_look) {
  std::vector<std::string> texts;
  for (const FleetRemark& remark : fleet.remarks) {
    if (remark.needs_look == needs_look) texts.push_back(remark.text);
  }
  return texts;
}

/// Each kind of remark on single GPUs once, in the words of the first GPU that drew it.
void add_gpu_remarks(const Fleet& fleet, std::vector<std::string>& texts) {
  std::map<std::string_view, std::pair<std::string, std::vector<std::string>>> by_code;
  for (const FleetGpu& gpu : fleet.gpus) {
    for (const Circumstance& remark : gpu.remarks) {
      if (remark.code == "no_peers") continue;  // It is said for the whole model.
      auto& [text, labels] = by_code[remark.code];
      if (labels.empty()) text = remark.text;
      labels.push_back(label_of(gpu));
    }
  }
  for (const auto& [code, found] : by_code) {
    const auto& [text, labels] = found;
    std::string& line = texts.emplace_back(labels.front() + ": " + text);
    if (labels.size() == 1) continue;
    line += labels.size() == fleet.gpus.size()
                ? " Every other GPU drew such a remark too."
                : " Likewise " + some_of({labels.begin() + 1, labels.end()}) + ".";
  }
}

Table model_table(const FleetModel& model) {
  Table table{
      {{"", Align::left}, {"Median"}, {"", Align::left}, {"Range"}, {"Outlier at"}, {"Cards"}}};
  for (const auto& [suite, metric, value, least_percent] : model.figures) {
    if (!metric->verdict_title) continue;
    table.rows.push_back(
        {*metric->verdict_title + (metric->excused_by_fastest_sample ? ", at best" : ""),
         number_text(value.median), metric->unit, range_text(value.min, value.max),
         least_percent ? change_text(*least_percent - 100) : "", std::to_string(value.count)});
  }
  return table;
}

Table nodes_table(const Fleet& fleet) {
  Table table{
      {{"Node", Align::left}, {"GPUs"}, {"Fine"}, {"Slowest"}, {"NVLinks"}, {"", Align::left}}};
  for (const FleetNode& node : fleet.nodes) {
    std::int64_t fine = 0;
    std::optional<std::int64_t> nvlinks;
    std::optional<double> slowest;
    for (const std::size_t index : node.gpus) {
      const FleetGpu& gpu = fleet.gpus[index];
      fine += gpu.needs_look() ? 0 : 1;
      if (gpu.nvlinks) nvlinks = nvlinks.value_or(0) + *gpu.nvlinks;
      if (const auto percent = gpu.percent_of_fleet())
        slowest = std::min(*percent, slowest.value_or(*percent));
    }
    const char* const state = node.slow ? "slow" : "";
    table.rows.push_back({node.name, std::to_string(node.gpus.size()), std::to_string(fine),
                          slowest ? change_text(*slowest - 100) : "",
                          nvlinks ? std::to_string(*nvlinks) : "",
                          node.missing ? "missing" : state});
  }
  return table;
}

}  // namespace

std::string_view result_of(const FleetGpu& gpu) {
  return gpu.outlier && gpu.verdict != Verdict::fail ? "outlier" : name_of(gpu.verdict);
}

std::string cause_text(const FleetGpu& gpu) {
  std::vector<std::string> sentences;
  if (gpu.verdict != Verdict::pass) sentences.push_back(gpu.reason);
  for (const Circumstance& cause : gpu.causes) sentences.push_back(cause.text);
  return joined(sentences, " ");
}

std::string fleet_headline(const Fleet& fleet) {
  std::string size = count_text(std::ssize(fleet.gpus), "GPU");
  if (!fleet.nodes.empty()) size += " on " + count_text(std::ssize(fleet.nodes), "node");
  if (!fleet.needs_look()) return "PASS. " + size + " passed, and there is no outlier.";
  std::vector<std::string> parts;
  const auto add = [&parts](std::int64_t count, std::string_view one, std::string_view many) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, count == 1 ? one : many));
  };
  add(count_with(fleet, "fail"), "failed", "failed");
  add(count_with(fleet, "outlier"), "outlier", "outliers");
  add(count_with(fleet, "inconclusive"), "inconclusive", "inconclusive");
  add(count_with(fleet, "pass"), "passed", "passed");
  add(std::ranges::count_if(fleet.nodes,
                            [](const FleetNode& node) { return node.missing.has_value(); }),
      "missing node", "missing nodes");
  add(std::ssize(fleet.unreadable), "unreadable file", "unreadable files");
  return "NEEDS A LOOK. " + size + (parts.empty() ? "" : ": " + joined(parts, ", ")) + ".";
}

Document fleet_details(const Fleet& fleet) {
  Document document;
  add_section(document, "GPUs that need a look", gpus_table(fleet));
  add_section(document, "Nodes that are missing, or miss a GPU", missing_table(fleet));
  add_section(document, "Whole nodes and models", remark_texts(fleet, /*needs_look=*/true));
  std::vector<std::string> unreadable;
  unreadable.reserve(fleet.unreadable.size());
  for (const UnreadableFile& file : fleet.unreadable) {
    const std::string path = file.file.string();
    unreadable.push_back(file.message.starts_with(path) ? file.message
                                                        : path + ": " + file.message);
  }
  add_section(document, "Files that could not be judged", std::move(unreadable));
  std::vector<std::string> remarks = remark_texts(fleet, /*needs_look=*/false);
  add_gpu_remarks(fleet, remarks);
  add_section(document, "Remarks", std::move(remarks));
  for (const FleetModel& model : fleet.models) {
    add_section(document, model.label + ", " + count_text(std::ssize(model.gpus), "card"),
                model_table(model));
  }
  return document;
}

Document fleet_document(const Fleet& fleet) {
  // A longer table would push what needs a look off the screen.
  constexpr std::size_t kMostNodeRows = 32;
  Document document{Heading{3, fleet_headline(fleet)}};
  append(document, fleet_details(fleet));
  if (fleet.nodes.size() <= kMostNodeRows)
    add_section(document, "Nodes, each with its slowest figure against the median",
                nodes_table(fleet));
  return document;
}

}  // namespace warpgauge
