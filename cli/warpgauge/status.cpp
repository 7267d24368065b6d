// The two commands that take a receipt.
#include <iostream>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/warpgauge/commands.hpp"
#include "cli/warpgauge/submit.hpp"
#include "schema/json.hpp"
#include "submit/receipts.hpp"
#include "submit/wording.hpp"
#include "support/text.hpp"

namespace warpgauge::cli {
namespace {

struct StatusFlags {
  std::optional<std::string> receipt;
  std::string server;
  bool json = false;
};

using Request = submit::SubmissionStatus (submit::Client::*)(const std::string& receipt) const;

/// The server that was named, or else the one that gave out the receipt.
std::string server_for(const StatusFlags& flags) try {
  if (!flags.server.empty()) return flags.server;
  const std::string receipt = lowercase(trimmed(flags.receipt.value()));
  for (const submit::KeptReceipt& kept : submit::kept_receipts().receipts) {
    if (kept.receipt == receipt) return kept.server;
  }
  return "";
} catch (const Error&) {
  return "";
}

Exit send_receipt(const StatusFlags& flags, Request request) {
  const submit::SubmissionStatus status =
      (submit::Client{server_for(flags)}.*request)(flags.receipt.value());
  std::cout << (flags.json ? status.json : status_text(status));
  return Exit::fine;
}

/// Each receipt goes only to the server that gave it out.
Exit list_kept(const StatusFlags& flags) {
  const auto [receipts, damaged] = submit::kept_receipts();
  for (const std::string& message : damaged) std::cerr << "warning: " << printable(message) << '\n';
  std::map<std::string, std::string> silent_servers;  // With the cause. They are asked only once.
  Json list = Json::array();
  bool all_known = damaged.empty();
  for (const submit::KeptReceipt& kept : receipts) {
    Json entry{{"id", kept.id}, {"state", nullptr}};
    std::string line;
    try {
      if (silent_servers.contains(kept.server)) throw Error{silent_servers.at(kept.server)};
      const submit::SubmissionStatus status = submit::Client{kept.server}.status(kept.receipt);
      entry = Json::parse(status.json);
      line = status_text(status);
    } catch (const Error& error) {
      if (dynamic_cast<const submit::Refused*>(&error) == nullptr) {
        silent_servers.emplace(kept.server, error.what());
      }
      entry["error"] = error.what();
      line = kept.id + ": unknown: " + printable(error.what()) + "\n";
      all_known = false;
    }
    entry.update(Json{{"receipt", kept.receipt}, {"server", kept.server}});
    list.push_back(std::move(entry));
    if (!flags.json)
      std::cout << line << "  receipt " << kept.receipt << " at " << kept.server << std::endl;
  }
  if (flags.json) {
    std::cout << pretty({{"submissions", list}});
  } else if (receipts.empty()) {
    std::cout << "No receipts are kept in " << printable(submit::receipts_folder().string())
              << ".\nFor a run that was submitted elsewhere, use `warpgauge status RECEIPT`.\n";
  }
  return all_known ? Exit::fine : Exit::failed;
}

std::vector<Parameter> parameters_of(StatusFlags& flags, bool needs_receipt) {
  return {{"RECEIPT", "The receipt that `submit` printed", &flags.receipt, needs_receipt},
          server_parameter(&flags.server),
          {"--json", "Print the state as JSON", &flags.json}};
}

}  // namespace

Command status_command() {
  const auto flags = std::make_shared<StatusFlags>();
  return {
      .name = "status",
      .summary = "Show whether submitted runs are queued, approved or rejected",
      .details =
          "Without a receipt, it lists every run that was submitted from this account, and asks\n"
          "the server that each was sent to.",
      .example = "warpgauge status",
      .parameters = parameters_of(*flags, false),
      .run = [flags] {
        return flags->receipt ? send_receipt(*flags, &submit::Client::status) : list_kept(*flags);
      }};
}

Command withdraw_command() {
  const auto flags = std::make_shared<StatusFlags>();
  return {.name = "withdraw",
          .summary = "Take a run out of the queue, or ask for a published one to be removed",
          .example = "warpgauge withdraw 0123456789abcdef0123456789abcdef",
          .parameters = parameters_of(*flags, true),
          .run = [flags] { return send_receipt(*flags, &submit::Client::withdraw); }};
}

}  // namespace warpgauge::cli
