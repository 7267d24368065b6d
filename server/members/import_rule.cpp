#include "server/members/import_rule.hpp"

#include <nlohmann/json.hpp>

#include "schema/json.hpp"
#include "server/members/csv.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace warpgauge::server {

Condition parse_condition(const std::string& typed) {
  const std::string text = to_utf8(typed);
  const std::size_t sign = text.find('=');
  const bool negated = sign != std::string::npos && sign > 0 && text[sign - 1] == '!';
  const std::string column{trimmed(std::string_view{text}.substr(0, negated ? sign - 1 : sign))};
  if (sign == std::string::npos || column.empty()) {
    throw UsageError{"--where takes COLUMN=VALUE or COLUMN!=VALUE, such as 'Status=Active'"};
  }
  if (text.find('@') != std::string::npos) {
    throw UsageError{"--where is stored with the source, so it must not hold an email address"};
  }
  return {column, std::string{trimmed(std::string_view{text}.substr(sign + 1))}, negated};
}

ImportRule load_rule(Store& store, const std::string& source) {
  Transaction transaction{store, Transaction::read};
  SQLite::Statement row =
      transaction.query("SELECT rule FROM import_rules WHERE source = ?", source);
  if (!row.executeStep()) return {};
  const Json json = Json::parse(row.getColumn(0).getString());
  ImportRule rule{.all_rows = json.at("all_rows").get<bool>(),
                  .seen_columns = json.at("seen_columns").get<std::vector<std::string>>()};
  for (const Json& text : json.at("where")) {
    rule.conditions.push_back(parse_condition(text.get<std::string>()));
  }
  if (json.contains("expiry_column")) rule.expiry_column = json["expiry_column"].get<std::string>();
  return rule;
}

void save_rule(Transaction& transaction, const std::string& source, const ImportRule& rule) {
  transaction.run("DELETE FROM import_rules WHERE source = ?", source);
  if (!rule.has_choice()) return;
  Json json{
      {"where", Json::array()}, {"all_rows", rule.all_rows}, {"seen_columns", rule.seen_columns}};
  for (const auto& [column, value, negated] : rule.conditions) {
    json["where"].push_back(joined({column, value}, negated ? " != " : " = "));
  }
  if (rule.expiry_column) json["expiry_column"] = to_utf8(*rule.expiry_column);
  transaction.run("INSERT INTO import_rules VALUES (?, ?)", source, json.dump());
}

}  // namespace warpgauge::server
