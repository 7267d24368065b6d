#include "server/storage/store.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "server/storage/migrations.hpp"
#include "server/storage/secrets.hpp"
#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpgauge::server {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDatabaseName = "warpgauge.db";
constexpr const char* kKeyName = "secret.key";
constexpr std::size_t kKeyHexDigits = 64;
constexpr int kBusyTimeoutMs = 20'000;  // For another process's transaction to end.
constexpr auto kVersion = static_cast<std::int64_t>(kMigrations.size());

/// While it lives, new files and folders are for their owner alone.
class OwnerOnly {
 public:
  OwnerOnly() : previous_(::umask(S_IRWXG | S_IRWXO)) {}
  OwnerOnly(const OwnerOnly&) = delete;
  OwnerOnly& operator=(const OwnerOnly&) = delete;
  ~OwnerOnly() { ::umask(previous_); }

 private:
  mode_t previous_;
};

SQLite::Database open_database(const fs::path& folder, Store::IfMissing if_missing) {
  const fs::path path = folder / kDatabaseName;
  if (if_missing == Store::IfMissing::refuse && !fs::exists(path)) {
    throw Error{folder.string() + " holds no database; give --data the folder that `serve` uses"};
  }
  const OwnerOnly owner_only;
  fs::create_directories(folder);
  SQLite::Database database{path.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE,
                            kBusyTimeoutMs};
  database.exec(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
      "PRAGMA secure_delete = ON");
  return database;
}

std::string load_key(const fs::path& path, bool database_is_new) {
  if (!fs::exists(path)) {
    if (!database_is_new) {
      throw Error{"the key " + path.string() +
                  " is missing. Without it no member or receipt in the database can be "
                  "recognised, so no new one is made; restore it from a backup"};
    }
    const OwnerOnly owner_only;
    write_file_atomically(path, random_hex(kKeyHexDigits) + "\n");
  }
  std::string key{trimmed(read_file(path, 2 * kKeyHexDigits))};
  if (key.size() != kKeyHexDigits) {
    throw Error{"the key " + path.string() + " is damaged; restore it from a backup"};
  }
  return key;
}

Error storage_fault(const fs::path& folder, const SQLite::Exception& cause) {
  return Error{"cannot use " + (folder / kDatabaseName).string() + ": " + cause.what() +
               ". Check the room on its disk and its permissions; the command is safe to repeat"};
}

void migrate(Transaction& transaction, std::int64_t version) {
  for (; version < kVersion; ++version) {
    transaction.script(kMigrations.at(static_cast<std::size_t>(version)));
    transaction.script(fmt::format("PRAGMA user_version = {}", version + 1));
  }
}

}  // namespace

Store::Store(const fs::path& folder, IfMissing if_missing) try
    : folder_(fs::absolute(folder)), database_(open_database(folder, if_missing)) {
  // As a writer, so that two programs that start together agree on one key.
  Transaction transaction{*this, Transaction::write};
  const std::int64_t version = transaction.number("PRAGMA user_version").value();
  if (version > kVersion) {
    throw Error{
        fmt::format("the database in {} has version {}, and this program knows versions up to {}; "
                    "use the newer warpgauge-server that wrote it",
                    folder.string(), version, kVersion)};
  }
  key_ = load_key(folder / kKeyName, version == 0);
  migrate(transaction, version);
  const std::string check = digest("key check", "");
  if (version == 0) transaction.run("INSERT INTO key_check VALUES (?)", check);
  if (!transaction.finds("SELECT 1 FROM key_check WHERE digest = ?", check)) {
    throw Error{"the key " + (folder / kKeyName).string() +
                " is not the key of this database; restore the two from the same backup"};
  }
  transaction.commit();
} catch (const SQLite::Exception& error) {
  throw storage_fault(folder, error);
}

std::string Store::digest(std::string_view purpose, std::string_view text) const {
  return hmac_hex(key_, fmt::format("{}:{}", purpose, text));
}

Transaction::Transaction(Store& opened, Mode mode) : store(opened), lock_(opened.mutex_) {
  script(mode == write ? "BEGIN IMMEDIATE" : "BEGIN");
}

void Transaction::script(const std::string& sql) try {
  store.database_.exec(sql);
} catch (const SQLite::Exception& error) {
  throw storage_fault(store.folder_, error);
}

int Transaction::execute(SQLite::Statement statement) const try {
  return statement.exec();
} catch (const SQLite::Exception& error) {
  throw storage_fault(store.folder_, error);
}

Transaction::~Transaction() {
  // Fails harmlessly after a commit, and after an error on which SQLite rolled back by itself.
  store.database_.tryExec("ROLLBACK");
}

}  // namespace warpgauge::server
