#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <unordered_map>
#include <utility>

#include "devknowledge/detail/cache/store_format.hpp"

namespace devknowledge::detail {

/// Bytes to bind as a BLOB; a plain string is bound as TEXT.
struct Blob {
  std::string_view bytes;
};

/// The bytes of a TEXT or BLOB column.
inline std::string text_in(sqlite3_stmt* row, int column) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(row, column));
  if (bytes == nullptr) return {};
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(row, column))};
}

/// A SQLite connection that keeps its first error and does nothing after it, so that a run of
/// statements needs one check. It is used by one thread at a time.
class SqliteDatabase {
 public:
  /// `name` names the store in errors.
  SqliteDatabase(const std::string& path, std::string name, Duration timeout)
      : name_(std::move(name)) {
    sqlite3* handle = nullptr;
    const int code = sqlite3_open_v2(path.c_str(), &handle,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(handle);
    if (!check(code)) return;
    const std::int64_t longest = std::numeric_limits<int>::max();
    sqlite3_busy_timeout(handle, static_cast<int>(std::min(to_milliseconds(timeout), longest)));
  }

  bool ok() const { return error_.ok(); }
  void fail(Status error) {
    if (ok()) error_ = std::move(error);
  }
  /// Returns the error, if there is one, having rolled back and forgotten it.
  Status finish() {
    if (!ok() && handle_ && sqlite3_get_autocommit(handle_.get()) == 0) {
      sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    }
    return std::exchange(error_, {});
  }

  /// Runs statements that have no parameters.
  void script(const std::string& sql) {
    if (ok()) check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  /// Runs one statement, and gives `read` its first row if it has one. `sql` must be a literal: its
  /// address finds the prepared statement.
  template <class Read, class... Values>
  void row(const char* sql, Read read, const Values&... values) {
    sqlite3_stmt* statement = prepare(sql);
    if (statement == nullptr) return;
    [[maybe_unused]] int index = 0;
    if ((check(bind(statement, ++index, values)) && ...)) {
      const int code = sqlite3_step(statement);
      if (check(code) && code == SQLITE_ROW) read(statement);
    }
    sqlite3_reset(statement);
  }

  /// The first column of the first row; 0 without one.
  template <class... Values>
  std::int64_t number(const char* sql, const Values&... values) {
    std::int64_t result = 0;
    const auto read = [&result](sqlite3_stmt* found) { result = sqlite3_column_int64(found, 0); };
    row(sql, read, values...);
    return result;
  }

  /// Runs a statement that writes, and returns whether it changed a row.
  template <class... Values>
  bool change(const char* sql, const Values&... values) {
    number(sql, values...);
    return ok() && sqlite3_changes(handle_.get()) > 0;
  }

  /// Bytes of the file as it lies on disk, with no lock taken and no journal replayed. They are
  /// read through SQLite's descriptor, as closing another would drop this process's locks.
  std::string peek(int offset, int size) {
    std::string bytes(static_cast<std::size_t>(size), '\0');
    sqlite3_file* file = nullptr;
    if (ok() &&
        check(sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_FILE_POINTER, &file))) {
      file->pMethods->xRead(file, bytes.data(), size, offset);
    }
    return bytes;
  }

  /// Whether the file has been deleted or replaced since it was opened.
  bool moved() {
    int moved = 0;
    sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
  }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  static int bind(sqlite3_stmt* statement, int index, std::int64_t value) {
    return sqlite3_bind_int64(statement, index, value);
  }
  static int bind(sqlite3_stmt* statement, int index, const std::string& text) {
    return sqlite3_bind_text64(statement, index, text.data(), text.size(), nullptr, SQLITE_UTF8);
  }
  static int bind(sqlite3_stmt* statement, int index, Blob blob) {
    return sqlite3_bind_blob64(statement, index, blob.bytes.data(), blob.bytes.size(), nullptr);
  }

  sqlite3_stmt* prepare(const char* sql) {
    if (!ok()) return nullptr;
    Statement& statement = statements_.try_emplace(sql, nullptr, sqlite3_finalize).first->second;
    if (!statement) {
      sqlite3_stmt* prepared = nullptr;
      check(sqlite3_prepare_v2(handle_.get(), sql, -1, &prepared, nullptr));
      statement.reset(prepared);
    }
    return statement.get();
  }

  bool check(int code) {
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE) fail(explain(code));
    return ok();
  }

  Status explain(int code) const {
    const std::string cause = excerpt(sqlite3_errmsg(handle_.get()));
    switch (code) {
      case SQLITE_BUSY:
        return {StatusCode::DeadlineExceeded, name_ + " is locked by another process."};
      case SQLITE_FULL:
        return {StatusCode::ResourceExhausted, name_ + " is on a disk that is full."};
      case SQLITE_ERROR:
      case SQLITE_CORRUPT:
      case SQLITE_NOTADB:
        return {StatusCode::DataLoss,
                name_ + " is damaged (" + cause +
                    "). Delete it with its -wal and -shm files, and a new one will be made."};
      case SQLITE_READONLY:
        return {StatusCode::PermissionDenied, name_ + " cannot be written by this user."};
      default:
        const int error = sqlite3_system_errno(handle_.get());
        return {StatusCode::Unavailable,
                name_ + " failed: " + cause +
                    (error != 0 ? " (" + std::generic_category().message(error) + ")." : ".")};
    }
  }

  std::string name_;
  Status error_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
  std::unordered_map<const char*, Statement> statements_;
};

}  // namespace devknowledge::detail
