#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#include "database.hpp"
#include "devknowledge/detail/platform/files.hpp"
#include "devknowledge/result.hpp"
#include "devknowledge/settings.hpp"

// Creates, recognises and opens a store's file.
namespace devknowledge::detail {

inline constexpr const char* sqlite_schema = R"(
  PRAGMA application_id = 0x444B4E57;
  CREATE TABLE entries(key TEXT NOT NULL UNIQUE, expires_at INTEGER NOT NULL, value BLOB NOT NULL);
  CREATE INDEX entries_by_expiry ON entries(expires_at);
  CREATE TABLE slots(quota TEXT, ticket TEXT, since INTEGER NOT NULL, until INTEGER NOT NULL,
                     PRIMARY KEY(quota, ticket)) WITHOUT ROWID;
  CREATE TABLE pauses(quota TEXT PRIMARY KEY, since INTEGER NOT NULL, until INTEGER NOT NULL)
                      WITHOUT ROWID;)";

/// SQLite would let everyone read the file. It gives its side files the mode of this one.
inline std::error_code create_store_file(const std::filesystem::path& path) {
  // Closing the descriptor would drop any lock that another thread had taken on the new file.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::error_code error;
  std::filesystem::create_directories(path.parent_path(), error);
  return error ? error : create_private_file(path);
}

/// Makes the tables in an empty file, or checks the format of one that has them.
inline Status set_up(SqliteDatabase& database, const std::string& name) {
  // This comes before WAL, so that the application id is in the file itself from the first write.
  if (database.number("PRAGMA user_version") == 0) {
    database.script("BEGIN IMMEDIATE");
    if (database.number("PRAGMA user_version") == 0) {
      database.script(sqlite_schema);
      database.script("PRAGMA user_version = " + std::to_string(store_format));
    }
    database.script("COMMIT");
  }
  database.fail(check_format(name, database.number("PRAGMA user_version")));
  database.script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
      "PRAGMA journal_size_limit = 8388608");
  return database.finish();
}

inline Result<std::unique_ptr<SqliteDatabase>> open_store_file(const std::filesystem::path& path,
                                                               const std::string& name,
                                                               Duration timeout) {
  std::error_code error = create_store_file(path);
  const std::uintmax_t size = error ? 0 : std::filesystem::file_size(path, error);
  if (error) {
    return Status(StatusCode::FailedPrecondition,
                  name + " cannot be opened: " + error.message() + '.');
  }
  auto database = std::make_unique<SqliteDatabase>(to_text(path), name, timeout);
  // Any query could change another program's file, by replaying its journal.
  constexpr int application_id_offset = 68;
  if (size != 0 && database->peek(application_id_offset, 4) != "DKNW") {
    database->fail({StatusCode::FailedPrecondition,
                    name + " holds something else, and was left as it is. Choose another path.",
                    {.reason = "NOT_A_STORE"}});
  }
  // SQLite does not wait for the lock that the change to WAL needs. Processes that start together
  // also queue behind the first one's writes to disk, so opening gets longer than a call does.
  const Instant usual_deadline = after(std::chrono::steady_clock::now(), timeout);
  const Instant deadline = after(usual_deadline, timeout);
  Status status = set_up(*database, name);
  while (status.code() == StatusCode::DeadlineExceeded &&
         std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    status = set_up(*database, name);
  }
  if (!status.ok()) return status;
  return database;
}

}  // namespace devknowledge::detail
