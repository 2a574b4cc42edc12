// What store.hpp promises, for every store.

#include <list>

#include "stores/backends.hpp"

namespace devknowledge::test {
namespace {

class StoreContract : public EitherStore {};
ON_BOTH_STORES(StoreContract);

/// Whether `wait` is what is left of `length` after a test's few moments.
bool about(Duration wait, Duration length) { return wait <= length && wait > length - 1min; }

WindowState state_of(Store& store, const QuotaWindow& window) {
  return store.inspect(std::array{window}).value().at(0);
}

WindowState reserve(Store& store, const QuotaWindow& window, const std::string& ticket) {
  return store.reserve(std::array{window}, ticket).value().at(0);
}

TEST_P(StoreContract, GivesOneValueForEachKeyInOrder) {
  ASSERT_TRUE(open()->put(std::vector<StoreEntry>{{"a", "1", 1h}, {"b", "2", 1h}}).ok());
  EXPECT_THAT(open()->get(std::vector<std::string>{"b", "absent", "a", "b"}).value(),
              ElementsAre("2", std::nullopt, "1", "2"));
}

TEST_P(StoreContract, KeepsAnyBytes) {
  std::string bytes;
  for (int c = 0; c < 256; ++c) bytes += static_cast<char>(c);
  const auto store = open();
  for (const std::string& key : {bytes, bytes + 'x', std::string(), std::string("'; %s\r\n*")}) {
    for (const std::string& value : {std::string(), std::string(3 << 20, 'v'), bytes + key}) {
      ASSERT_TRUE(put(*store, key, value).ok());
      EXPECT_TRUE(get(*store, key) == value);
    }
  }
  EXPECT_EQ(get(*store, bytes), bytes + bytes);
}

TEST_P(StoreContract, TakesEmptyLists) {
  const auto store = open();
  EXPECT_TRUE(store->get({}).value().empty());
  EXPECT_TRUE(store->put({}).ok());
  EXPECT_TRUE(store->erase({}).ok());
  EXPECT_TRUE(store->reserve({}, "t").value().empty());
  EXPECT_TRUE(store->settle({}, "t").ok());
  EXPECT_TRUE(store->inspect({}).value().empty());
}

TEST_P(StoreContract, EntriesExpire) {
  const auto store = open();
  ASSERT_TRUE(put(*store, "brief", "v", 1ns).ok());
  ASSERT_TRUE(put(*store, "lasting", "v", (Duration::max)()).ok());
  for (const Duration none : {0ns, -1ns, (Duration::min)()}) {
    ASSERT_TRUE(put(*store, "replaced", "old").ok());
    ASSERT_TRUE(put(*store, "replaced", "new", none).ok());
    EXPECT_EQ(get(*store, "replaced"), std::nullopt);
  }
  EXPECT_TRUE(eventually([&] { return !get(*store, "brief"); }));
  EXPECT_EQ(get(*store, "lasting"), "v");
  EXPECT_EQ(store->size().value().entries, 1U);
}

TEST_P(StoreContract, ErasesOnlyTheNamedEntries) {
  const auto store = open();
  ASSERT_TRUE(store->put(std::vector<StoreEntry>{{"a", "1", 1h}, {"b", "2", 1h}}).ok());
  ASSERT_TRUE(store->erase(std::vector<std::string>{"a", "absent"}).ok());
  EXPECT_EQ(get(*store, "a"), std::nullopt);
  EXPECT_EQ(get(*store, "b"), "2");
}

TEST_P(StoreContract, CountsAndClearsTheCacheButNotTheQuota) {
  const auto store = open();
  std::vector<StoreEntry> entries;
  entries.reserve(2500);
  for (int i = 0; i < 2500; ++i) entries.push_back({std::to_string(i), "four", 1h});
  ASSERT_TRUE(store->put(entries).ok());
  const QuotaWindow window{"0", 5, 1h};
  reserve(*store, window, "t");
  ASSERT_TRUE(store->pause("0", 1h).ok());
  EXPECT_EQ(store->size().value().entries, 2500U);
  EXPECT_EQ(store->size().value().bytes, 10'000U);

  ASSERT_TRUE(store->clear().ok());
  EXPECT_EQ(store->size().value().entries, 0U);
  EXPECT_EQ(store->size().value().bytes, 0U);
  EXPECT_EQ(state_of(*store, window).used, 1);
  EXPECT_TRUE(about(state_of(*store, window).paused_for, 1h));
}

TEST_P(StoreContract, ReservesUpToTheLimitAndReportsTheStateBefore) {
  const auto store = open();
  const WindowState empty = reserve(*store, {"w", 2, 2h}, "a");
  EXPECT_EQ(empty.used, 0);
  EXPECT_EQ(empty.frees_in, 0s);
  EXPECT_EQ(empty.paused_for, 0s);
  EXPECT_EQ(reserve(*store, {"w", 2, 1h}, "b").used, 1);
  const WindowState full = reserve(*store, {"w", 2, 1h}, "c");
  EXPECT_EQ(full.used, 2);
  EXPECT_TRUE(about(full.frees_in, 1h));
  EXPECT_EQ(state_of(*store, {"w", 2}).used, 2);
  EXPECT_EQ(state_of(*store, {"other", 2}).used, 0);
}

TEST_P(StoreContract, ReservesInEveryWindowOrInNone) {
  const auto store = open();
  const std::vector<QuotaWindow> windows{{"wide", 9, 1h}, {"narrow", 1, 1h}};
  ASSERT_TRUE(store->reserve(windows, "a").ok());
  ASSERT_TRUE(store->reserve(windows, "b").ok());
  ASSERT_TRUE(store->pause("paused", 1h).ok());
  ASSERT_TRUE(store->reserve(std::vector<QuotaWindow>{windows[0], {"paused", 9, 1h}}, "c").ok());
  for (const WindowState& state : store->inspect(windows).value()) EXPECT_EQ(state.used, 1);
  EXPECT_EQ(state_of(*store, {"paused", 9}).used, 0);
}

TEST_P(StoreContract, SettlingMovesAddsOrFreesASlot) {
  const auto store = open();
  const auto settle = [&store](const std::string& ticket, Duration hold) {
    EXPECT_TRUE(store->settle(std::vector<QuotaWindow>{{"w", 1, hold}}, ticket).ok());
    return state_of(*store, {"w", 1});
  };
  reserve(*store, {"w", 1, 5h}, "a");
  EXPECT_TRUE(about(settle("a", 1h).frees_in, 1h));
  EXPECT_EQ(settle("b", 3h).used, 2);
  // Over the limit, it takes all three to end before one more may start.
  EXPECT_TRUE(about(settle("c", 2h).frees_in, 3h));
  EXPECT_TRUE(about(state_of(*store, {"w", 2}).frees_in, 2h));
  EXPECT_TRUE(about(state_of(*store, {"w", 9}).frees_in, 1h));
  EXPECT_EQ(settle("b", 0s).used, 2);
  EXPECT_EQ(settle("unknown", 0s).used, 2);
  EXPECT_GT(settle("a", (Duration::max)()).frees_in, 24h * 365 * 200);
}

TEST_P(StoreContract, SlotsAndPausesEndByThemselves) {
  const auto store = open();
  reserve(*store, {"w", 2, 1h}, "long");
  reserve(*store, {"w", 2, 20ms}, "short");
  ASSERT_TRUE(store->pause("w", 20ms).ok());
  EXPECT_TRUE(eventually([&] { return state_of(*store, {"w", 2}).paused_for == 0s; }));
  EXPECT_TRUE(eventually([&] { return state_of(*store, {"w", 2}).used == 1; }));
  reserve(*store, {"w", 2, 1h}, "next");
  EXPECT_EQ(state_of(*store, {"w", 2}).used, 2);
}

TEST_P(StoreContract, APauseOnlyGrows) {
  const auto store = open();
  for (const auto& [asked, left] : {std::pair{0h, 0h}, {2h, 2h}, {1h, 2h}, {0h, 2h}, {3h, 3h}}) {
    ASSERT_TRUE(store->pause("w", asked).ok());
    EXPECT_TRUE(about(state_of(*store, {"w"}).paused_for, left));
  }
}

TEST_P(StoreContract, ThreadsShareOneHandle) {
  const auto store = open();
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int t = 0; t < 4; ++t) {
    threads.emplace_back([&store, key = std::to_string(t)] {
      for (int i = 0; i < 50; ++i) {
        EXPECT_TRUE(put(*store, key, std::to_string(i)).ok());
        EXPECT_EQ(get(*store, key), std::to_string(i));
      }
    });
  }
}

TEST_P(StoreContract, ProcessesThatStartTogetherTakeExactlyTheLimit) {
  std::list<Child> children;
  for (int process = 0; process < 8; ++process) {
    children.emplace_back([&] {
      const auto store = open();
      int taken = 0;
      for (int i = 0; i < 40; ++i) {
        const std::string ticket = std::to_string(process * 100 + i);
        taken += reserve(*store, {"w", 100, 1h}, ticket).used < 100 ? 1 : 0;
        if (!put(*store, ticket, ticket).ok()) return 255;
      }
      return taken;
    });
  }
  int taken = 0;
  for (Child& child : children) taken += child.wait();
  EXPECT_EQ(taken, 100);
  EXPECT_EQ(state_of(*open(), {"w", 100}).used, 100);
  EXPECT_EQ(open()->size().value().entries, 320U);
}

TEST_P(StoreContract, AForkedChildIsRefusedAndDoesNoHarm) {
  auto store = open();
  ASSERT_TRUE(put(*store, "k", "parent").ok());
  Child child([&] {
    const Status status = put(*store, "k", "child");
    store.reset();
    return static_cast<int>(status.code());
  });
  EXPECT_EQ(child.wait(), static_cast<int>(StatusCode::FailedPrecondition));
  EXPECT_EQ(get(*store, "k"), "parent");
}

TEST_P(StoreContract, ANewerFormatIsRefusedAndKept) {
  ASSERT_TRUE(put(*open(), "k", "v").ok());
  run("PRAGMA user_version = 2", "SET devknowledge:format 'devknowledge 2'");
  const auto contents = [&] {
    return redis_ ? redis_->run("MGET devknowledge:format devknowledge:cache:k\nDBSIZE")
                  : read_bytes(path());
  };
  const std::string before = contents();
  const Status status = try_open().status();
  EXPECT_EQ(status.code(), StatusCode::FailedPrecondition);
  EXPECT_THAT(status.message(), HasSubstr("has format 2"));
  EXPECT_TRUE(contents() == before);
}

}  // namespace
}  // namespace devknowledge::test
