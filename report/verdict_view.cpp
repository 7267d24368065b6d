#include "report/verdict_view.hpp"

#include <array>

#include "analysis/labels.hpp"
#include "support/numbers.hpp"

namespace warpgauge {
namespace {

Row judgement_row(const Judgement& judged) {
  constexpr std::array kMarks{"ok", "slow", "FAIL", "no peers"};
  return {judged.suite->name + " " + judged.metric->key,
          number_text(judged.value),
          judged.metric->unit,
          percent_text(judged.percent_of_peak),
          judged.peers ? number_text(judged.peers->median) : "",
          judged.peers ? std::to_string(judged.peers->count) : "",
          percent_text(judged.percent_of_peers),
          kMarks.at(static_cast<std::size_t>(judged.standing))};
}

/// The figures that decide, and any other that lags.
Table judgements_table(const std::vector<Judgement>& figures) {
  Table table{{{"Figure", Align::left},
               {"Value"},
               {"Unit", Align::left},
               {"Of peak"},
               {"Peers"},
               {"Runs"},
               {"Speed"},
               {"Result", Align::left}}};
  for (const Judgement& judged : figures) {
    if (can_fail(*judged.metric) || judged.standing == Standing::slow) {
      table.rows.push_back(judgement_row(judged));
    }
  }
  return without_empty_columns(std::move(table));
}

std::vector<std::string> texts_of(const std::vector<Circumstance>& circumstances) {
  std::vector<std::string> texts;
  texts.reserve(circumstances.size());
  for (const Circumstance& found : circumstances) texts.push_back(found.text);
  return texts;
}

}  // namespace

Document assessment_document(const Assessment& assessment) {
  constexpr std::array kVerdicts{"PASS. ", "FAIL. ", "INCONCLUSIVE. "};
  Document document;
  if (Table table = judgements_table(assessment.figures); !table.rows.empty()) {
    document = {Heading{1, gpu_label(assessment.gpu.value()) + ": run " + assessment.run_id +
                               " against " + count_text(std::ssize(assessment.peer_ids), "peer")},
                std::move(table)};
  }
  document.emplace_back(
      Paragraph{kVerdicts.at(static_cast<std::size_t>(assessment.verdict)) + assessment.reason});
  add_list(document, "Likely cause", texts_of(assessment.causes));
  add_list(document, "Remarks", texts_of(assessment.remarks));
  return document;
}

}  // namespace warpgauge
