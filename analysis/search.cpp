#include "analysis/search.hpp"

#include <algorithm>
#include <functional>

#include "support/text.hpp"

namespace warpgauge {
namespace {

/// Both arguments are slugs.
bool has_words(const std::string& name, const std::string& query) {
  const std::vector<std::string> words = split(name, '-');
  return std::ranges::all_of(split(query, '-'), [&words](const std::string& word) {
    return std::ranges::count(words, word) > 0;
  });
}

bool has_letters(std::string name, std::string query) {
  std::erase(name, '-');
  std::erase(query, '-');
  return name.find(query) != std::string::npos;
}

}  // namespace

Groups all_groups(const Record& record) {
  Groups groups;
  for (const std::vector<Group>* kind : {&record.gpus, &record.cpus}) {
    for (const Group& group : *kind) groups.push_back(&group);
  }
  return groups;
}

Groups find_groups(const Record& record, std::string_view query) {
  const std::string wanted = slugified(query);
  if (wanted.empty()) return {};
  const auto name_of = [](const Group& group) { return slugified(group.label + " " + group.key); };
  // From the strictest to the loosest, so that `a10` is no A100 and `h200` no GH200 while the
  // cards that were meant are on record.
  const std::vector<std::function<bool(const Group&)>> rules{
      [&](const Group& group) { return group.key == wanted; },
      [&](const Group& group) { return has_words(name_of(group), wanted); },
      [&](const Group& group) { return has_letters(name_of(group), wanted); }};
  for (const auto& matches : rules) {
    Groups groups = all_groups(record);
    std::erase_if(groups, [&matches](const Group* group) { return !matches(*group); });
    if (!groups.empty()) return groups;
  }
  return {};
}

}  // namespace warpgauge
