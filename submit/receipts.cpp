#include "submit/receipts.hpp"

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <tuple>

#include "schema/json.hpp"
#include "support/digest.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"
#include "support/time.hpp"

namespace warpgauge::submit {
namespace {

namespace fs = std::filesystem;

constexpr const char* kEnding = ".receipt";
constexpr std::size_t kLargestReceiptBytes = 10'000;

std::optional<fs::path> folder_in(const char* variable) {
  const char* const value = std::getenv(variable);
  if (value == nullptr || !fs::path{value}.is_absolute()) return std::nullopt;
  return value;
}

KeptReceipt read_receipt(const fs::path& path) {
  const Json json = Json::parse(read_file(path, kLargestReceiptBytes));
  const auto text = [&json](const char* key) { return printable(json.at(key).get<std::string>()); };
  return {text("server"), text("id"), text("receipt"), text("kept_at")};
}

}  // namespace

fs::path receipts_folder() {
  if (const auto state = folder_in("XDG_STATE_HOME")) return *state / "warpgauge/receipts";
  if (const auto home = folder_in("HOME")) return *home / ".local/state/warpgauge/receipts";
  throw Error{"there is no folder for receipts; set HOME or XDG_STATE_HOME"};
}

void keep_receipt(const std::string& server, const std::string& id, const std::string& receipt) {
  const fs::path folder = receipts_folder();
  fs::create_directories(folder);
  fs::permissions(folder, fs::perms::owner_all);
  // Named by a digest, since both the id and the receipt are the server's text.
  const fs::path path = folder / (sha256_hex(receipt).substr(0, 16) + kEnding);
  write_file_atomically(
      path,
      pretty(
          {{"server", server}, {"id", id}, {"receipt", receipt}, {"kept_at", time_text(now())}}));
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
}

KeptReceipts kept_receipts() {
  KeptReceipts kept;
  const fs::path folder = receipts_folder();
  if (!is_folder(folder)) return kept;
  for (const fs::path& path : files_below(folder)) {
    if (path.extension() != kEnding) continue;
    try {
      kept.receipts.push_back(read_receipt(path));
    } catch (const std::exception&) {
      kept.damaged.push_back(path.string() +
                             " is not a readable receipt; delete it, and submit its run again");
    }
  }
  std::ranges::sort(kept.receipts, {}, [](const KeptReceipt& receipt) {
    return std::tie(receipt.kept_at, receipt.id);
  });
  return kept;
}

}  // namespace warpgauge::submit
