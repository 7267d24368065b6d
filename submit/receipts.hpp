// The receipts that this user's submissions were given, kept in a file each under
// $XDG_STATE_HOME/warpgauge/receipts, by default ~/.local/state/warpgauge/receipts.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpgauge::submit {

struct KeptReceipt {
  std::string server;
  std::string id;
  std::string receipt;
  std::string kept_at;
};

struct KeptReceipts {
  std::vector<KeptReceipt> receipts;  ///< Oldest first.
  std::vector<std::string> damaged;   ///< A message for each file that could not be read.
};

// Each of these throws if the folder is unknown or cannot be used.

std::filesystem::path receipts_folder();

/// Readable by this user alone. It replaces an earlier copy of the same receipt.
void keep_receipt(const std::string& server, const std::string& id, const std::string& receipt);

KeptReceipts kept_receipts();

}  // namespace warpgauge::submit
