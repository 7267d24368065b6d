#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace warpgauge::server {

/// The data folder: the database, and beside it the key of every digest in it. Any number of
/// threads and processes may use one folder at once.
class Store {
 public:
  enum class IfMissing { create, refuse };

  /// Brings an older database up to date. Throws Error for a newer one, and for one whose key is
  /// missing or belongs to another database.
  Store(const std::filesystem::path& folder, IfMissing if_missing);

  static bool exists_in(const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  /// The HMAC that is stored in place of a secret or personal text. The same text gives another
  /// digest for each purpose.
  [[nodiscard]] std::string digest(std::string_view purpose, std::string_view text) const;

  /// Whether this object was the first to open a database that had been restored from a backup.
  [[nodiscard]] bool was_restored() const { return was_restored_; }

  /// Throws Error unless the database can be read, and has room to grow by `bytes`.
  void require_writable(std::int64_t bytes);

  /// Empties the write-ahead log, which still holds what was deleted. False if another process,
  /// such as a backup, kept reading for longer than `patience`. Call it outside a transaction.
  bool wipe_deleted(std::chrono::milliseconds patience = std::chrono::seconds{2});
  /// Says that personal data is being deleted. It holds until `wipe_deleted` succeeds.
  void set_wipe_due() { wipe_is_due_ = true; }
  [[nodiscard]] bool wipe_is_due() const { return wipe_is_due_; }

 private:
  friend class Transaction;

  std::filesystem::path folder_;
  std::mutex mutex_;
  SQLite::Database database_;
  std::string key_;
  bool was_restored_ = false;
  std::atomic<bool> wipe_is_due_ = false;
  std::atomic<bool> last_write_failed_ = false;
};

/// The only way to the database. Its changes are on disk when commit() returns, and are undone if
/// it ends without that. Values are bound to the `?` of a statement in order.
class Transaction {
 public:
  enum Mode { read, write };

  Transaction(Store& opened, Mode mode);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit() { script("COMMIT"); }
  void script(const std::string& sql);

  template <class... Values>
  SQLite::Statement query(const std::string& sql, const Values&... values) {
    SQLite::Statement statement{store.database_, sql};
    [[maybe_unused]] int position = 0;
    (bind(statement, ++position, values), ...);
    return statement;
  }

  /// Returns how many rows changed.
  template <class... Values>
  int run(const std::string& sql, const Values&... values) {
    return execute(query(sql, values...));
  }

  /// The first column of the first row, if there is one.
  template <class... Values>
  std::optional<std::int64_t> number(const std::string& sql, const Values&... values) {
    SQLite::Statement rows = query(sql, values...);
    if (!rows.executeStep()) return std::nullopt;
    return rows.getColumn(0).getInt64();
  }

  template <class... Values>
  bool finds(const std::string& sql, const Values&... values) {
    return query(sql, values...).executeStep();
  }

  Store& store;

 private:
  int execute(SQLite::Statement statement) const;

  template <class Value>
  static void bind(SQLite::Statement& statement, int position, const Value& value) {
    statement.bind(position, value);
  }
  template <class Value>
  static void bind(SQLite::Statement& statement, int position, const std::optional<Value>& value) {
    if (value) statement.bind(position, *value);
  }

  std::lock_guard<std::mutex> lock_;
};

}  // namespace warpgauge::server
