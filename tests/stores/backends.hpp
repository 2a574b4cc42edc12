#pragma once

#include <gmock/gmock.h>
#include <sqlite3.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "devknowledge/redis.hpp"
#include "devknowledge/sqlite.hpp"
#include "stores/child.hpp"
#include "support/environment.hpp"
#include "support/loopback.hpp"

namespace devknowledge::test {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// So that a busy machine does not pass for a slow store.
inline constexpr Duration patience = 30s;

inline std::string read_bytes(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline Status put(Store& store, std::string key, std::string value, Duration lifetime = 1h) {
  return store.put(std::array{StoreEntry{std::move(key), std::move(value), lifetime}});
}

inline std::optional<std::string> get(Store& store, std::string key) {
  return store.get(std::array{std::move(key)}).value().at(0);
}

/// A plain SQLite connection, as another program would make.
class RawSqlite {
 public:
  explicit RawSqlite(const std::string& path) {
    sqlite3_open(path.c_str(), &handle_);
    sqlite3_busy_timeout(handle_, 30'000);
  }
  RawSqlite(const RawSqlite&) = delete;
  RawSqlite& operator=(const RawSqlite&) = delete;
  ~RawSqlite() { sqlite3_close(handle_); }

  /// Every value of every row, joined by line breaks.
  std::string run(const std::string& sql) {
    std::string output;
    const auto collect = [](void* user, int count, char** values, char** /*names*/) {
      std::string& text = *static_cast<std::string*>(user);
      for (const char* value : std::span(values, static_cast<std::size_t>(count))) {
        text.append(text.empty() ? "" : "\n").append(value != nullptr ? value : "");
      }
      return 0;
    };
    EXPECT_EQ(sqlite3_exec(handle_, sql.c_str(), collect, &output, nullptr), SQLITE_OK)
        << sqlite3_errmsg(handle_);
    return output;
  }

 private:
  sqlite3* handle_ = nullptr;
};

/// A redis-server of the test's own, on a loopback port and on a Unix socket.
class RedisServer {
 public:
  /// The build found these programs, or left their paths empty.
  static bool installed() { return !std::string_view(REDIS_SERVER).empty(); }

  /// `port_setting` is "tls-port" for TLS.
  explicit RedisServer(const std::string& settings = "", const std::string& port_setting = "port") {
    // The port stays ours while the server is down.
    const int on = 1;
    ::setsockopt(port_.socket(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    folder_.write("redis.conf", "bind 127.0.0.1\nport 0\n" + port_setting + ' ' +
                                    std::to_string(port_.number()) + "\nunixsocket " + socket() +
                                    "\ndir " + folder_.path() + "\nlogfile log\nsave \"\"\n" +
                                    settings + '\n');
    start();
  }

  void start() {
    std::filesystem::remove(socket());
    const std::string settings = folder_.file("redis.conf");
    process_.emplace(
        [&] { return ::execl(REDIS_SERVER, REDIS_SERVER, settings.c_str(), nullptr); });
    EXPECT_TRUE(eventually([&] { return std::filesystem::exists(socket()); }))
        << read_bytes(folder_.file("log"));
  }
  void kill() { process_.reset(); }
  void signal(int number) const { process_->signal(number); }

  std::string host() const { return port_.host(); }
  std::string url() const { return "redis://" + host(); }
  std::string socket() const { return folder_.file("socket"); }

  /// What redis-cli prints for these commands, one a line.
  std::string run(const std::string& commands) const {
    const std::string line = std::string("'") + REDIS_CLI + "' -s '" + socket() + "' <'" +
                             folder_.write("in", commands) + "' >'" + folder_.file("out") + "'";
    EXPECT_EQ(std::system(line.c_str()), 0);
    return std::string(detail::trim(read_bytes(folder_.file("out"))));
  }

  /// All that the server holds.
  std::string dump() const {
    run("CONFIG SET rdbcompression no\nSAVE");
    return read_bytes(folder_.file("dump.rdb"));
  }

 private:
  TempFolder folder_;
  LoopbackPort port_;
  std::optional<Child> process_;
};

class NeedsRedis : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!RedisServer::installed()) GTEST_SKIP() << "Install redis-server and configure again.";
  }
};

/// A test that runs once on a new SQLite file and once on a new Redis server.
class EitherStore : public NeedsRedis, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "Redis") return;
    NeedsRedis::SetUp();
    if (!IsSkipped()) redis_.emplace();
  }

  std::string path() const { return folder_.file("store.db"); }
  /// A new handle, as another process would have.
  Result<std::shared_ptr<Store>> try_open(Duration timeout = patience) const {
    return redis_ ? open_redis_store(redis_->url(), {.timeout = timeout})
                  : open_sqlite_store(path(), {.timeout = timeout});
  }
  std::shared_ptr<Store> open(Duration timeout = patience) const {
    return try_open(timeout).value();
  }
  /// Goes round the store, with whichever of the two fits it.
  std::string run(const std::string& sql, const std::string& redis_commands) const {
    return redis_ ? redis_->run(redis_commands) : RawSqlite(path()).run(sql);
  }

  TempFolder folder_;
  std::optional<RedisServer> redis_;
};

#define ON_BOTH_STORES(suite)                                                   \
  INSTANTIATE_TEST_SUITE_P(Stores, suite, ::testing::Values("Sqlite", "Redis"), \
                           [](const auto& instance) { return instance.param; })

}  // namespace devknowledge::test
