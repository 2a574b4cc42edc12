#include <mutex>
#include <utility>

#include "devknowledge/detail/platform/process.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/settings.hpp"
#include "devknowledge/sqlite.hpp"
#include "file.hpp"

namespace devknowledge {
namespace detail {
namespace {

constexpr std::uint64_t smallest_sqlite_store = std::uint64_t{64} << 10U;

/// The wall clock, as the only one that processes share across a restart of the machine.
std::int64_t epoch_milliseconds() {
  using namespace std::chrono;
  return floor<milliseconds>(system_clock::now().time_since_epoch()).count();
}

class SqliteStore final : public Store {
 public:
  SqliteStore(std::filesystem::path path, SqliteOptions options)
      : path_(std::move(path)),
        name_("The SQLite store " + excerpt(to_text(path_), 1000)),
        options_(options) {}

  ~SqliteStore() override {
    // SQLite forbids even closing a connection that came through fork().
    if (forks_ != fork_count()) abandon(std::move(database_));
  }

  Status open() {
    return use([] {});
  }

  Result<std::vector<std::optional<std::string>>> get(std::span<const std::string> keys) override {
    std::vector<std::optional<std::string>> values;
    const Status status = use([&] {
      for (const std::string& key : keys) {
        std::optional<std::string>& value = values.emplace_back();
        const auto read = [&value](sqlite3_stmt* row) { value = text_in(row, 0); };
        database_->row("SELECT value FROM entries WHERE key = ? AND expires_at > ?", read, key,
                       epoch_milliseconds());
      }
    });
    if (!status.ok()) return status;
    return values;
  }

  Status put(std::span<const StoreEntry> entries) override {
    bool all_fit = true;
    Status status = write([&](std::int64_t now) {
      for (const StoreEntry& entry : entries) {
        database_->change("DELETE FROM entries WHERE key = ?", entry.key);
        if (make_room(2 * entry.key.size() + entry.value.size(), now)) {
          database_->change("INSERT INTO entries VALUES(?, ?, ?)", entry.key,
                            now + to_milliseconds(entry.lifetime), Blob{entry.value});
        } else {
          all_fit = false;
        }
      }
    });
    if (!status.ok() || all_fit) return status;
    return with_code_advice({StatusCode::ResourceExhausted, name_ + " is too small for an entry."},
                            "SqliteOptions::max_bytes raises its bound.");
  }

  Status erase(std::span<const std::string> keys) override {
    return write([&](std::int64_t /*now*/) {
      for (const auto& key : keys) database_->change("DELETE FROM entries WHERE key = ?", key);
    });
  }

  Result<StoreSize> size() override {
    StoreSize size;
    const auto read = [&size](sqlite3_stmt* row) {
      size = {static_cast<std::uint64_t>(sqlite3_column_int64(row, 0)),
              static_cast<std::uint64_t>(sqlite3_column_int64(row, 1))};
    };
    const Status status = use([&] {
      database_->row("SELECT count(*), sum(length(value)) FROM entries WHERE expires_at > ?", read,
                     epoch_milliseconds());
    });
    if (!status.ok()) return status;
    return size;
  }

  Status clear() override {
    Status status = write([&](std::int64_t /*now*/) { database_->script("DELETE FROM entries"); });
    if (!status.ok()) return status;
    return use([&] { database_->script("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"); });
  }

  Result<std::vector<WindowState>> reserve(std::span<const QuotaWindow> windows,
                                           const std::string& ticket) override {
    std::vector<WindowState> states;
    const Status status = write([&](std::int64_t now) {
      drop_ended(now);
      states = read_states(windows, now);
      for (std::size_t i = 0; i < windows.size(); ++i) {
        if (states[i].used >= windows[i].limit || states[i].paused_for > Duration::zero()) return;
      }
      hold(windows, ticket, now);
    });
    if (!status.ok()) return status;
    return states;
  }

  Status settle(std::span<const QuotaWindow> windows, const std::string& ticket) override {
    return write([&](std::int64_t now) { hold(windows, ticket, now); });
  }

  Status pause(const std::string& key, Duration duration) override {
    return write([&](std::int64_t now) {
      drop_ended(now);
      database_->change(
          "INSERT INTO pauses VALUES(?1, ?2, ?3) "
          "ON CONFLICT(quota) DO UPDATE SET since = ?2, until = ?3 WHERE until < ?3",
          key, now, now + to_milliseconds(duration));
    });
  }

  Result<std::vector<WindowState>> inspect(std::span<const QuotaWindow> windows) override {
    std::vector<WindowState> states;
    const Status status = use([&] {
      database_->script("BEGIN");
      states = read_states(windows, epoch_milliseconds());
      database_->script("COMMIT");
    });
    if (!status.ok()) return status;
    return states;
  }

 private:
  /// Runs `body` with the file open. After a failure the next call opens it anew.
  template <class Body>
  Status use(const Body& body, bool follow_path = false) {
    if (forks_ != fork_count()) return inherited_store();
    const std::lock_guard lock(mutex_);
    if (!database_ || (follow_path && database_->moved())) {
      database_.reset();
      auto opened = open_store_file(path_, name_, options_.timeout);
      if (!opened) return opened.status();
      database_ = std::move(*opened);
    }
    body();
    Status status = database_->finish();
    if (!status.ok() && status.code() != StatusCode::DeadlineExceeded) database_.reset();
    return status;
  }

  /// Runs `body` in a transaction, with the time at which it got the lock.
  template <class Body>
  Status write(const Body& body) {
    const auto transaction = [&] {
      database_->change("BEGIN IMMEDIATE");
      database_->fail(check_format(name_, database_->number("PRAGMA user_version")));
      body(epoch_milliseconds());
      database_->change("COMMIT");
    };
    // Slots taken in a file that has been deleted would be shared with nobody.
    return use(transaction, /*follow_path=*/true);
  }

  bool make_room(std::uint64_t bytes, std::int64_t now) {
    // Beside its bytes, an entry needs page headers and may split a page in each of three trees.
    const std::uint64_t needed = bytes + bytes / 256 + (std::uint64_t{16} << 10U);
    if (needed + smallest_sqlite_store / 2 > options_.max_bytes) return false;
    // Each new entry clears away a few expired ones, so the file grows only with live data.
    const auto drop_expired = [&] {
      return database_->change(
          "DELETE FROM entries WHERE rowid IN "
          "(SELECT rowid FROM entries WHERE expires_at <= ? LIMIT 4)",
          now);
    };
    const auto drop_oldest = [&] {
      return database_->change(
          "DELETE FROM entries WHERE rowid = (SELECT min(rowid) FROM entries)");
    };
    drop_expired();
    while (used_bytes() + needed > options_.max_bytes) {
      if (!drop_expired() && !drop_oldest()) return false;
    }
    return true;
  }

  std::uint64_t used_bytes() {
    const std::int64_t pages =
        database_->number("PRAGMA page_count") - database_->number("PRAGMA freelist_count");
    return static_cast<std::uint64_t>(pages * database_->number("PRAGMA page_size"));
  }

  /// What began more than a minute in the future was written before the clock was set back, and
  /// would hold the quota for as long as the clock was wrong.
  void drop_ended(std::int64_t now) {
    database_->change("DELETE FROM slots WHERE until <= ?1 OR since > ?1 + 60000", now);
    database_->change("DELETE FROM pauses WHERE until <= ?1 OR since > ?1 + 60000", now);
  }

  std::vector<WindowState> read_states(std::span<const QuotaWindow> windows, std::int64_t now) {
    std::vector<WindowState> states;
    for (const QuotaWindow& window : windows) {
      const std::int64_t used = database_->number(
          "SELECT count(*) FROM slots WHERE quota = ? AND until > ?", window.key, now);
      const std::int64_t frees_in = database_->number(
          "SELECT until - ?2 FROM slots WHERE quota = ?1 AND until > ?2 "
          "ORDER BY until LIMIT 1 OFFSET max(?3, 0)",
          window.key, now, used - window.limit);
      const std::int64_t paused_for =
          database_->number("SELECT until - ? FROM pauses WHERE quota = ?", now, window.key);
      states.push_back(
          {static_cast<int>(used), from_milliseconds(frees_in), from_milliseconds(paused_for)});
    }
    return states;
  }

  void hold(std::span<const QuotaWindow> windows, const std::string& ticket, std::int64_t now) {
    for (const QuotaWindow& window : windows) {
      if (const std::int64_t length = to_milliseconds(window.hold); length > 0) {
        database_->change("REPLACE INTO slots VALUES(?, ?, ?, ?)", window.key, ticket, now,
                          now + length);
      } else {
        database_->change("DELETE FROM slots WHERE quota = ? AND ticket = ?", window.key, ticket);
      }
    }
  }

  const std::filesystem::path path_;
  const std::string name_;
  const SqliteOptions options_;
  const unsigned forks_ = fork_count();
  std::mutex mutex_;
  std::unique_ptr<SqliteDatabase> database_;
};

}  // namespace
}  // namespace detail

Result<std::shared_ptr<Store>> open_sqlite_store(const std::filesystem::path& path,
                                                 SqliteOptions options) {
  if (options.max_bytes < detail::smallest_sqlite_store) {
    return detail::invalid("SqliteOptions::max_bytes must be at least 64 KiB.");
  }
  if (Status status = refuse_secret("A SQLite store", to_text(path), "a path"); !status.ok()) {
    return status;
  }
  // An absolute path survives a change of folder, and is never read as ":memory:" or as a URI.
  std::error_code error;
  std::filesystem::path absolute = std::filesystem::absolute(path, error);
  if (error || !absolute.has_filename() || to_text(path).find('\0') != std::string::npos) {
    return detail::invalid("The path of a SQLite store must name a file.");
  }
  auto store = std::make_shared<detail::SqliteStore>(std::move(absolute), options);
  if (Status status = store->open(); !status.ok()) return status;
  return store;
}

}  // namespace devknowledge
