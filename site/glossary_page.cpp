// Shows docs/glossary.md, which is made of headings, paragraphs and tables of two columns.
#include <stdexcept>

#include "site/assets.hpp"
#include "site/pages.hpp"
#include "support/text.hpp"

namespace warpgauge::site {
namespace {

/// The manual's other pages are not on the site, so `[text](page.md)` becomes its text.
std::string without_links(std::string text) {
  for (std::size_t middle = text.find("]("); middle != std::string::npos;
       middle = text.find("](")) {
    text.erase(middle, text.find(')', middle) - middle + 1);
    text.erase(text.rfind('[', middle), 1);
  }
  return text;
}

/// The text in pieces, of which those between backticks are code.
List pieces_of(const std::string& markdown) {
  const std::string text = without_links(markdown) + '`';
  List pieces;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = text.find('`', begin);
    pieces.emplace_back(
        View{{"text", text.substr(begin, end - begin)}, {"is_code", pieces.size() % 2 == 1}});
    begin = end + 1;
  }
  return pieces;
}

View term_view(const std::string& row) {
  const std::vector<std::string> cells = split(row, '|');
  if (cells.size() != 4) throw std::logic_error{"docs/glossary.md: not two columns: " + row};
  return {{"term", pieces_of(cells[1])}, {"meaning", pieces_of(cells[2])}};
}

struct Section {
  std::optional<std::string> heading;
  std::string introduction;
  List terms;
};

std::vector<Section> sections_of(std::string_view markdown) {
  std::vector<Section> sections(1);
  for (const std::string& line : split(markdown, '\n')) {
    Section& section = sections.back();
    if (line.starts_with("## ")) {
      sections.push_back({line.substr(3)});
    } else if (line.starts_with("| ---")) {
      section.terms.pop_back();  // That row was the table's head.
    } else if (line.starts_with('|')) {
      section.terms.emplace_back(term_view(line));
    } else if (!line.empty() && !line.starts_with("# ")) {
      section.introduction += line + ' ';
    }
  }
  return sections;
}

}  // namespace

void write_glossary_page(const Site& site) {
  List sections;
  for (const auto& [heading, introduction, terms] : sections_of(assets().at("docs/glossary.md"))) {
    if (terms.empty() && introduction.empty()) continue;
    sections.emplace_back(
        View{{"heading", if_any(heading)},
             {"id", slugified(heading.value_or(""))},
             {"introduction",
              introduction.empty() ? Value{false} : View{{"pieces", pieces_of(introduction)}}},
             {"terms", terms}});
  }
  site.write({.path = "glossary/index.html",
              .content = "glossary",
              .title = "Glossary",
              .description = "The words that this site uses for hardware, measuring and judging.",
              .view = {{"sections", sections}}});
}

}  // namespace warpgauge::site
