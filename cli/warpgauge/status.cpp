// The two commands that take a receipt.
#include <iostream>
#include <memory>

#include "cli/warpgauge/commands.hpp"
#include "cli/warpgauge/submit.hpp"
#include "submit/wording.hpp"

namespace warpgauge::cli {
namespace {

struct Flags {
  std::string receipt;
  std::string server;
  bool json = false;
};

using Request = submit::SubmissionStatus (submit::Client::*)(const std::string& receipt) const;

Command receipt_command(const std::string& name, std::string summary, Request request) {
  const auto flags = std::make_shared<Flags>();
  return {.name = name,
          .summary = std::move(summary),
          .example = "warpgauge " + name + " 0123456789abcdef0123456789abcdef",
          .parameters = {{"RECEIPT", "The receipt that `submit` printed", &flags->receipt, true},
                         server_parameter(&flags->server),
                         {"--json", "Print the state as JSON", &flags->json}},
          .run = [flags, request] {
            const submit::SubmissionStatus status =
                (submit::Client{flags->server}.*request)(flags->receipt);
            std::cout << (flags->json ? status.json : status_text(status));
            return Exit::fine;
          }};
}

}  // namespace

Command status_command() {
  return receipt_command("status", "Show whether a submitted run is queued, approved or rejected",
                         &submit::Client::status);
}

Command withdraw_command() {
  return receipt_command("withdraw",
                         "Take a run out of the queue, or ask for a published one to be removed",
                         &submit::Client::withdraw);
}

}  // namespace warpgauge::cli
