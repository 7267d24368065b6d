#include "server/members/members.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/server/commands.hpp"
#include "report/table.hpp"
#include "schema/json.hpp"
#include "server/submissions/table.hpp"
#include "support/error.hpp"
#include "support/numbers.hpp"
#include "support/text.hpp"

namespace warpgauge::cli {
namespace {

using namespace server;

struct MembersFlags {
  std::string data;
  std::string subject;  ///< A file, an id or a handle.
  std::string source;
  std::vector<std::string> where;
  std::optional<std::string> expiry_column;
  bool all_rows = false;
  bool forget_rule = false;
  bool dry_run = false;
  bool json = false;
};

std::string checked_source(const std::string& typed) {
  std::string source = lowercase(typed);
  if (source.empty() ||
      source.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string::npos) {
    throw UsageError{"--source takes a name of letters, digits, hyphens, underscores and dots"};
  }
  return source;
}

/// " (2 inactive, 1 without an address: row 7)"
std::string skipped_text(const MemberList& list) {
  constexpr std::size_t kMostRowsNamed = 10;
  const std::vector<std::size_t>& rows = list.rows_without_address;
  std::string named;
  for (std::size_t index = 0; index < std::min(rows.size(), kMostRowsNamed); ++index) {
    named += fmt::format(" {}", rows[index]);
  }
  const std::pair<std::size_t, std::string> kinds[] = {
      {list.inactive, "inactive"},
      {list.expired, "expired"},
      {list.repeated, "repeated"},
      {rows.size(), fmt::format("without an address, in row{}{}{}", rows.size() > 1 ? "s" : "",
                                named, rows.size() > kMostRowsNamed ? " and more" : "")}};
  std::vector<std::string> parts;
  for (const auto& [count, kind] : kinds) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, kind));
  }
  return parts.empty() ? "" : " (" + joined(parts, ", ") + ")";
}

/// The rule on the command line. It has no choice if none was given.
ImportRule given_rule(const MembersFlags& flags) {
  ImportRule rule{.expiry_column = flags.expiry_column, .all_rows = flags.all_rows};
  for (const std::string& text : flags.where) rule.conditions.push_back(parse_condition(text));
  rule.is_new = rule.has_choice();
  if ((rule.all_rows && (rule.expiry_column || !rule.conditions.empty())) ||
      (flags.forget_rule && rule.has_choice())) {
    throw UsageError{"--all-rows and --forget-rule each stand alone, without any other rule"};
  }
  return rule;
}

void print_import(const MembersFlags& flags, const std::string& source, const ImportRule& rule,
                  const MemberList& list, const SourceChange& change) {
  const char* const origin = rule.is_new ? "given" : rule.has_choice() ? "remembered" : "built-in";
  for (const std::string& warning : list.warnings) std::cerr << "warning: " << warning << '\n';
  if (flags.json) {
    std::cout << pretty({{"source", source},
                         {"members", list.members.size()},
                         {"added", change.added},
                         {"removed", change.removed},
                         {"new_expiry", change.new_expiry},
                         {"skipped", list.skipped()},
                         {"rule", list.rule},
                         {"rule_origin", origin},
                         {"dry_run", flags.dry_run}});
    return;
  }
  std::cout << fmt::format("{} {} {}: {} added, {} removed, {} skipped{}\n", source,
                           flags.dry_run ? "would have" : "has",
                           count_text(std::ssize(list.members), "member"), change.added,
                           change.removed, list.skipped(), skipped_text(list))
            << std::flush;
  std::cerr << fmt::format("Rule ({}): {}.\n", origin, list.rule);
  if (change.new_expiry > 0) {
    std::cerr << "The expiry changes for " << count_text(change.new_expiry, "member") << ".\n";
  }
  if (flags.dry_run) std::cerr << "This was a dry run: nothing was changed.\n";
}

void import_list(const MembersFlags& flags) {
  const std::string source = checked_source(flags.source);
  ImportRule rule = given_rule(flags);
  // Neither a bad file nor a dry run may create the data folder.
  std::optional<Store> store;
  if (Store::exists_in(flags.data)) store.emplace(flags.data, Store::IfMissing::refuse);
  if (store && !rule.is_new && !flags.forget_rule) rule = load_rule(*store, source);
  const MemberList list = read_member_list(flags.subject, rule);
  if (rule.is_new) rule.seen_columns = list.status_columns;

  SourceChange change{.added = std::ssize(list.members)};
  if (!flags.dry_run) {
    if (!store) store.emplace(flags.data, Store::IfMissing::create);
    change = replace_source(*store, source, list.members, rule);
  } else if (store) {
    change = compare_with_source(*store, source, list.members);
  }
  print_import(flags, source, rule, list, change);
}

void list_sources(const MembersFlags& flags) {
  Store store{flags.data, Store::IfMissing::refuse};
  Table table{{{"Source", Align::left}, {"Members"}}};
  Json list = Json::array();
  for (const auto& [name, members] : sources(store)) {
    table.rows.push_back({name, std::to_string(members)});
    list.push_back({{"source", name}, {"members", members}});
  }
  std::cout << (flags.json ? pretty({{"sources", list}}) : table_text(table));
}

void drop_source(const MembersFlags& flags) {
  const std::string source = checked_source(flags.source);
  Store store{flags.data, Store::IfMissing::refuse};
  const std::int64_t removed = replace_source(store, source, {}, {}).removed;
  if (removed == 0) throw Error{"there is no source " + source + "; `members list` shows them"};
  std::cout << fmt::format("{} is dropped: {} removed\n", source, removed);
}

template <bool kBlocked>
void block(const MembersFlags& flags) {
  Store store{flags.data, Store::IfMissing::refuse};
  const std::string id = expand_id(store, flags.subject);
  Transaction transaction{store, Transaction::write};
  const Submission submission = require_by_id(transaction, id);
  set_blocked(transaction, submission.member, kBlocked);
  transaction.commit();
  std::cout << fmt::format("The member who submitted {} is {}\n", submission.id,
                           kBlocked ? "blocked" : "no longer blocked");
}

void release(const MembersFlags& flags) {
  Store store{flags.data, Store::IfMissing::refuse};
  const std::string handle = flags.subject.substr(flags.subject.starts_with('@') ? 1 : 0);
  if (!release_handle(store, handle)) throw Error{"that handle belongs to no member"};
  std::cout << handle << " is free: it goes to the next member whose run is approved with it\n";
}

}  // namespace

Command members_command() {
  const auto flags = std::make_shared<MembersFlags>();
  const auto command = [flags](std::string name, std::string summary, const std::string& arguments,
                               std::vector<Parameter> parameters,
                               void (*run)(const MembersFlags&)) {
    parameters.push_back(data_parameter(&flags->data));
    std::string example =
        fmt::format("warpgauge-server members {} {}--data trial", name, arguments);
    return Command{.name = std::move(name),
                   .summary = std::move(summary),
                   .example = std::move(example),
                   .parameters = std::move(parameters),
                   .run = [flags, run] {
                     run(*flags);
                     return Exit::fine;
                   }};
  };
  const Parameter source{"--source", "The name of the list", &flags->source, true};
  const Parameter json{"--json", "Print the counts as JSON", &flags->json};
  const Parameter id{"ID", "A run that the member submitted", &flags->subject, true};
  return {
      .name = "members",
      .summary = "Say who may submit",
      .example = "warpgauge-server members import subscribers.csv --source substack --data trial",
      .commands = {
          command(
              "import", "Replace the members of one source", "subscribers.csv --source substack ",
              {{"FILE", "Addresses, a CSV with an email column, or Substack's export",
                &flags->subject, true},
               source,
               {"--where", "COLUMN=VALUE or COLUMN!=VALUE: the rows that count; may be repeated",
                &flags->where},
               {"--expiry-column", "The column with the end of each subscription",
                &flags->expiry_column},
               {"--all-rows", "Count every row, whatever its columns say", &flags->all_rows},
               {"--forget-rule", "Go back from the source's own rule to the built-in one",
                &flags->forget_rule},
               {"--dry-run", "Show what would change, and change nothing", &flags->dry_run},
               json},
              import_list),
          command("list", "Count the members of each source", "", {json}, list_sources),
          command("drop", "Remove a source with all its members", "--source substack ", {source},
                  drop_source),
          command("block", "Send a member no more codes, whatever the lists say",
                  "2026-01-31-0123456789ab ", {id}, block<true>),
          command("unblock", "Undo a block", "2026-01-31-0123456789ab ", {id}, block<false>),
          command("release", "Take a GitHub handle from the member who holds it", "some-handle ",
                  {{"HANDLE", "The handle, in any letter case", &flags->subject, true}}, release)}};
}

}  // namespace warpgauge::cli
