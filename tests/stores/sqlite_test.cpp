#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <atomic>
#include <list>
#include <map>
#include <random>

#include "stores/backends.hpp"

namespace devknowledge::test {
namespace {

namespace fs = std::filesystem;

class SqliteStore : public ::testing::Test {
 protected:
  std::shared_ptr<Store> open(SqliteOptions options = {.timeout = patience}) const {
    return open_sqlite_store(path_, options).value();
  }

  void expect_refused_and_untouched() const {
    const auto snapshot = [this] {
      std::map<std::string, std::string> files;
      for (const auto& file : fs::directory_iterator(folder_.path())) {
        files[file.path()] = read_bytes(file.path());
      }
      return files;
    };
    const auto before = snapshot();
    const Status status = open_sqlite_store(path_).status();
    EXPECT_EQ(status.code(), StatusCode::FailedPrecondition);
    EXPECT_THAT(status.message(), HasSubstr(path_ + " holds something else"));
    EXPECT_TRUE(snapshot() == before);
  }

  TempFolder folder_;
  std::string path_ = folder_.file("store.db");
};

TEST_F(SqliteStore, MakesItsFoldersAndPrivateFilesInWalMode) {
  path_ = folder_.file("new/folder/a b?c#d%20.db");
  const mode_t mask = ::umask(0);
  const auto store = open();
  EXPECT_TRUE(put(*store, "k", "v").ok());
  ::umask(mask);
  for (const char* suffix : {"", "-wal", "-shm"}) {
    EXPECT_EQ(fs::status(path_ + suffix).permissions(),
              fs::perms::owner_read | fs::perms::owner_write);
  }
  EXPECT_EQ(RawSqlite(path_).run("PRAGMA journal_mode"), "wal");
}

TEST_F(SqliteStore, AdoptsAnEmptyFile) {
  folder_.write("store.db", "");
  EXPECT_TRUE(put(*open(), "k", "v").ok());
}

TEST_F(SqliteStore, RefusesAnyOtherFile) {
  // SQLite itself takes a file of one byte for an empty database.
  for (const std::string& bytes : {std::string("\n"), std::string("notes"), std::string(9000, 0)}) {
    folder_.write("store.db", bytes);
    expect_refused_and_untouched();
  }
}

TEST_F(SqliteStore, RefusesAnotherProgramsDatabaseWithoutReplayingItsLog) {
  Child crashed([&] {
    RawSqlite database(path_);
    database.run("PRAGMA journal_mode = WAL; CREATE TABLE entries(a); PRAGMA user_version = 1");
    return ::raise(SIGKILL);
  });
  crashed.wait();
  ASSERT_GT(fs::file_size(path_ + "-wal"), 0U);
  expect_refused_and_untouched();
}

TEST_F(SqliteStore, NamesWhatIsWrongWithAPathOrABound) {
  EXPECT_THAT(open_sqlite_store(folder_.path()).status().message(), HasSubstr("Is a directory"));
  EXPECT_THAT(open_sqlite_store(folder_.write("file", "") + "/store.db").status().message(),
              HasSubstr("Not a directory"));
  ASSERT_EQ(::mkfifo(path_.c_str(), 0600), 0);
  EXPECT_EQ(open_sqlite_store(path_).status().code(), StatusCode::FailedPrecondition);
  for (const std::string& path : {std::string(), folder_.file("new/"), path_ + '\0'}) {
    EXPECT_EQ(open_sqlite_store(path).status().code(), StatusCode::InvalidArgument);
  }
  EXPECT_THAT(open_sqlite_store(path_, {.max_bytes = 512}).status().message(),
              HasSubstr("max_bytes"));
}

TEST_F(SqliteStore, FirstOpensMayRace) {
  for (int round = 0; round < 10; ++round) {
    path_ = folder_.file(std::to_string(round) + "/store.db");
    const auto work = [&] { return put(*open(), std::to_string(::gettid()), "v").ok() ? 0 : 1; };
    std::list<Child> children;
    for (int i = 0; i < 4; ++i) children.emplace_back(work);
    std::jthread first(work);
    std::jthread(work).join();
    first.join();
    for (Child& child : children) EXPECT_EQ(child.wait(), 0);
    EXPECT_EQ(open()->size().value().entries, 6U);
  }
}

TEST_F(SqliteStore, StaysWithinItsBoundByDroppingExpiredThenOldEntries) {
  constexpr std::uint64_t bound = 1 << 20;
  auto store = open({.max_bytes = bound});
  ASSERT_TRUE(put(*store, "oldest", "v").ok());
  for (int i = 0; i < 50; ++i) {
    ASSERT_TRUE(put(*store, "expired" + std::to_string(i), std::string(90'000, 'x'), 0s).ok());
  }
  EXPECT_EQ(get(*store, "oldest"), "v");

  std::minstd_rand random(1);
  for (int i = 0; i < 400; ++i) {
    ASSERT_TRUE(put(*store, std::to_string(i), std::string(random() % 60'000, 'x')).ok());
  }
  EXPECT_EQ(get(*store, "oldest"), std::nullopt);
  EXPECT_NE(get(*store, "390"), std::nullopt);
  EXPECT_GT(store->size().value().bytes, bound * 3 / 4);
  store.reset();
  EXPECT_LE(fs::file_size(path_), bound);

  ASSERT_TRUE(open()->clear().ok());
  EXPECT_LT(fs::file_size(path_), 64U << 10U);
}

TEST_F(SqliteStore, AnEntryOverTheBoundEvictsNothingButItsOldValue) {
  const auto store = open({.max_bytes = 1 << 20});
  ASSERT_TRUE(put(*store, "big", "old").ok());
  const Status status =
      store->put(std::vector<StoreEntry>{{"a", "v", 1h}, {"big", std::string(1 << 20, 'x'), 1h}});
  EXPECT_EQ(status.code(), StatusCode::ResourceExhausted);
  EXPECT_EQ(get(*store, "a"), "v");
  EXPECT_EQ(get(*store, "big"), std::nullopt);
}

TEST_F(SqliteStore, AFailedWriteToDiskLosesNothing) {
  Child child([&] {
    const auto store = open();
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{1 << 20, 1 << 20};
    ::setrlimit(RLIMIT_FSIZE, &limit);
    const bool right = put(*store, "before", "v").ok() &&
                       !put(*store, "big", std::string(4 << 20, 'x')).ok() &&
                       put(*store, "after", "v").ok();
    return right ? 0 : 1;
  });
  EXPECT_EQ(child.wait(), 0);
  EXPECT_EQ(open()->size().value().entries, 2U);
}

TEST_F(SqliteStore, ReadsGoOnWhileAnotherProcessHoldsTheLock) {
  ASSERT_TRUE(put(*open(), "k", "v").ok());
  RawSqlite other(path_);
  other.run("BEGIN IMMEDIATE");
  const auto store = open({.timeout = 20ms});
  EXPECT_EQ(get(*store, "k"), "v");
  EXPECT_TRUE(store->inspect(std::vector<QuotaWindow>{{"w"}}).ok());
  EXPECT_EQ(put(*store, "k", "new").code(), StatusCode::DeadlineExceeded);
  other.run("COMMIT");
  EXPECT_TRUE(put(*store, "k", "new").ok());
}

TEST_F(SqliteStore, StopsWritingOnceANewerVersionHasTakenTheFileOver) {
  const auto store = open();
  RawSqlite(path_).run("PRAGMA user_version = 2");
  EXPECT_EQ(put(*store, "k", "v").code(), StatusCode::FailedPrecondition);
  EXPECT_EQ(RawSqlite(path_).run("SELECT count(*) FROM entries"), "0");
}

TEST_F(SqliteStore, FollowsItsPathWhenTheFolderIsDeleted) {
  const auto store = open();
  fs::remove_all(folder_.path());
  ASSERT_TRUE(put(*store, "k", "v").ok());
  EXPECT_EQ(get(*open(), "k"), "v");
}

TEST_F(SqliteStore, ADamagedFileSaysWhatToDo) {
  ASSERT_TRUE(put(*open(), "k", "v").ok());
  std::string bytes = read_bytes(path_);
  std::fill(bytes.begin() + 4096, bytes.end(), 'x');
  folder_.write("store.db", bytes);
  const auto store = open();
  const Status status = put(*store, "k", "v");
  EXPECT_EQ(status.code(), StatusCode::DataLoss);
  EXPECT_THAT(status.message(), HasSubstr("Delete it"));
  fs::remove(path_);
  EXPECT_TRUE(put(*store, "k", "v").ok());
}

TEST_F(SqliteStore, ForgetsQuotaTakenBeforeTheClockWasSetBack) {
  const auto store = open();
  RawSqlite(path_).run(
      "INSERT INTO slots VALUES('w', 't', 9000000000000, 9000000060000);"
      "INSERT INTO pauses VALUES('w', 9000000000000, 9000000060000)");
  const WindowState state = store->reserve(std::vector<QuotaWindow>{{"w", 1, 1h}}, "u").value()[0];
  EXPECT_EQ(state.used, 0);
  EXPECT_EQ(state.paused_for, 0s);
}

TEST_F(SqliteStore, AWriterKilledAHundredTimesLeavesWholeBatchesAndLosesNone) {
  void* memory = ::mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  std::atomic<int>& written = *new (memory) std::atomic<int>(0);
  const auto value = [](int batch) { return std::to_string(batch) + std::string(30'000, ' '); };
  std::minstd_rand random(1);
  for (int round = 0; round < 100; ++round) {
    const int before = written;
    Child writer([&] {
      const auto store = open();
      for (int n = before + 1;; written = n++) {
        const std::vector<StoreEntry> batch{{"a", value(n), 1h}, {"b", value(n), 1h}};
        if (!store->put(batch).ok()) return 1;
      }
    });
    // The first rounds strike while the file is being made, and the rest among the writes.
    ASSERT_TRUE(round < 10 || eventually([&] { return written > before; }));
    std::this_thread::sleep_for(1us * (random() % 4000));
    ASSERT_EQ(writer.kill(), -SIGKILL);
    if (written == 0) continue;
    const auto values = open()->get(std::vector<std::string>{"a", "b"}).value();
    ASSERT_TRUE(values[0] == values[1]);
    ASSERT_TRUE(values[0] == value(written) || values[0] == value(written + 1));
  }
  EXPECT_EQ(RawSqlite(path_).run("PRAGMA integrity_check"), "ok");
  ::munmap(memory, 4096);
}

}  // namespace
}  // namespace devknowledge::test
