#include <future>

#include "support/memory_store.hpp"
#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

TEST(Cache, EachKindLivesAsLongAsItsDefault) {
  const std::vector<std::pair<std::function<bool(const Client&)>, Duration>> cases{
      {[](const Client& c) { return c.get(page_name(0)).ok(); }, 1h},
      {[](const Client& c) { return c.answer("widget").ok(); }, 1h},
      {[](const Client& c) { return c.search_page("widget").ok(); }, 5min},
      {[](const Client& c) { return c.get("h.test/none").status().code() == StatusCode::NotFound; },
       1min}};
  for (const auto& [call, lifetime] : cases) {
    const Rig rig;
    const Client client(rig.options);
    for (const Duration wait : {Duration(), lifetime - 1ms, Duration(1ms)}) {
      rig.clock->advance(wait);
      EXPECT_TRUE(call(client));
    }
    EXPECT_THAT(rig.times(), ElementsAre(0s, lifetime));
  }
}

TEST(Cache, APartialReplyNeverStandsInForAFullerOne) {
  const Rig rig;
  const Client client(rig.options);
  const std::string name = page_name(0);
  EXPECT_THAT(client.search_page("widget"), IsOk());
  EXPECT_EQ(client.get(GetRequest(name).view(DocumentView::Basic)).value().content, "");
  EXPECT_EQ(client.get(GetRequest(name).fields(fields::document.title)).value().uri, "");
  EXPECT_NE(client.get(GetRequest(name).fields(fields::document.uri)).value().uri, "");
  EXPECT_EQ(client.get(name).value().content, page_text(name));
  EXPECT_EQ(client.get(GetRequest(name).view(DocumentView::Full)).value().view, DocumentView::Full);
  EXPECT_EQ(rig.requests(), 6U);
}

TEST(Cache, AFullDocumentServesNarrowerRequestsAsTheServiceWould) {
  const Rig rig;
  const Client client(rig.options);
  const std::string name = page_name(0);
  EXPECT_THAT(client.get(GetRequest(name).view(DocumentView::Full)), IsOk());
  for (const GetRequest& request :
       {GetRequest(name), GetRequest(name).view(DocumentView::Basic),
        GetRequest(name).fields({fields::document.title, fields::document.view})}) {
    EXPECT_EQ(client.get(request).value(), Client(rig.options).get(request).value());
  }
  EXPECT_EQ(client.stats().requests, 1U);
}

TEST(Cache, EverythingThatChangesASearchIsInItsKey) {
  const Rig rig;
  const Client client(rig.options);
  const std::string token = client.search_page("widget").value().next_page_token;
  for (int round = 0; round < 2; ++round) {
    for (const SearchRequest& request :
         {SearchRequest("page"), SearchRequest("widget").filter(filters::uri == "a"),
          SearchRequest("widget").filter(filters::uri == "b"), SearchRequest("widget").page_size(9),
          SearchRequest("widget").page_token(token)}) {
      EXPECT_THAT(client.search_page(request), IsOk());
    }
    EXPECT_EQ(rig.requests(), 6U);
  }
}

TEST(Cache, RefreshWritesAndBypassDoesNot) {
  const Rig rig(0);
  const Client client(rig.options);
  const auto content = [&](CacheMode mode) {
    const Result<Document> page = client.get("h.test/a", CallOptions().cache(mode));
    return page ? page->content : "missing";
  };
  EXPECT_EQ(content(CacheMode::Use), "missing");
  rig.service.add("h.test/a", "new");
  EXPECT_EQ(content(CacheMode::Bypass), "new");
  EXPECT_EQ(content(CacheMode::Use), "missing");
  EXPECT_EQ(content(CacheMode::Refresh), "new");
  EXPECT_EQ(content(CacheMode::Use), "new");
  EXPECT_EQ(rig.requests(), 3U);
}

TEST(Cache, StaysInsideItsBytesAndKeepsWhatIsRead) {
  Rig rig(0);
  for (const std::string& name : page_names(60)) rig.service.add(name, std::string(10'000, 'x'));
  rig.service.add("h.test/huge", std::string(200'000, 'x'));
  rig.options.cache.max_bytes = 100'000;
  const Client client(rig.options);
  for (const std::string& name : page_names(60)) {
    EXPECT_THAT(client.get(name), IsOk());
    EXPECT_THAT(client.get(page_name(0)), IsOk());
    EXPECT_LE(client.stats().cache_bytes, 100'000U);
  }
  EXPECT_THAT(client.get("h.test/huge"), IsOk());
  EXPECT_THAT(client.get(page_name(0)), IsOk());
  EXPECT_EQ(rig.requests(), 61U);
}

// Replies with a short page in a large buffer.
class Roomy final : public Transport {
 public:
  static constexpr std::size_t buffer_bytes = 100'000;

  explicit Roomy(Runtime& runtime) : runtime_(runtime) {}
  Capabilities capabilities() const override { return {.name = "roomy"}; }
  Pending send(const Attempt& /*attempt*/, std::function<void(Outcome)> done) override {
    return runtime_.soon([done = std::move(done)] {
      std::vector<Document> pages{{.name = page_name(0), .content = "Short"}};
      pages.front().content.reserve(buffer_bytes);
      done({Reply(std::move(pages))});
    });
  }

 private:
  Runtime& runtime_;
};

TEST(Cache, CountsTheSpareRoomInWhatItKeeps) {
  Rig rig(0);
  rig.options.transport = [](Runtime& runtime, const Connection&) {
    return std::make_unique<Roomy>(runtime);
  };
  const Client client(rig.options);
  EXPECT_EQ(client.get(page_name(0)).value().content, "Short");
  EXPECT_GE(client.stats().cache_bytes, Roomy::buffer_bytes);
}

TEST(Cache, EachCallerOwnsItsCopy) {
  const Rig rig;
  const Client client(rig.options);
  const std::vector<std::string> twice{page_name(0), page_name(0)};
  const auto check_and_spoil = [](Result<Document> page, const Progress&) {
    EXPECT_EQ(std::exchange(page.value().content, "Spoilt"), page_text(page_name(0)));
  };
  EXPECT_EQ(client.batch_get_each(twice, check_and_spoil).done, 2U);
  EXPECT_EQ(client.batch_get_each(twice, check_and_spoil).done, 2U);
  EXPECT_EQ(rig.requests(), 1U);
}

TEST(Cache, APageThatIsEvictedBeforeItsTurnStillArrives) {
  Rig rig(400);
  rig.options.cache.max_bytes = 5000;
  const std::vector<std::string> names = page_names(400);
  const auto check = [&names](Result<Document> page, const Progress& progress) {
    EXPECT_EQ(page.value().content, page_text(names.at(progress.done - 1)));
  };
  EXPECT_EQ(Client(rig.options).batch_get_each(names, check).done, 400U);
  EXPECT_EQ(rig.requests(), 20U);
}

TEST(Cache, CanBeSwitchedOff) {
  Rig rig;
  rig.options.cache.max_bytes = 0;
  const Client client(rig.options);
  for (int i = 0; i < 2; ++i) EXPECT_THAT(client.get(page_name(0)), IsOk());
  EXPECT_EQ(rig.requests(), 2U);
}

TEST(Cache, AnExpiredCopyIsOptInMarkedAndOnlyForOutages) {
  for (const Duration grace : {0h, 24h}) {
    Rig rig;
    rig.options.cache.serve_stale_for = grace;
    const Client client(rig.options);
    EXPECT_FALSE(client.get(page_name(0)).stale());
    rig.clock->advance(2h);
    rig.service.script(Fault::error(StatusCode::Unavailable), 5);
    const Result<Document> page = client.get(page_name(0));
    EXPECT_EQ(page.ok(), grace > 0h);
    EXPECT_EQ(page.stale(), grace > 0h);
    rig.clock->advance(1min);
    rig.service.script(Fault::error(StatusCode::PermissionDenied));
    EXPECT_THAT(client.get(page_name(0)), FailsWith(StatusCode::PermissionDenied));
    rig.clock->advance(24h);
    rig.service.script(Fault::error(StatusCode::Unavailable), 5);
    EXPECT_THAT(client.get(page_name(0)), FailsWith(StatusCode::Unavailable));
  }
}

TEST(Cache, SearchHitsDropOutdatedPagesForFree) {
  const Rig rig(3);
  rig.service.remove(page_name(2));
  const Client client(rig.options);
  EXPECT_THAT(client.batch_get(page_names(2)), Each(IsOk()));
  rig.clock->advance(59min);
  EXPECT_THAT(client.get(page_name(2)), FailsWith(StatusCode::NotFound));
  rig.service.add(page_name(1), "widget, changed");
  rig.service.add(page_name(2), "widget, back");
  EXPECT_THAT(client.search_page("widget").value().results, SizeIs(3));
  EXPECT_EQ(client.get(page_name(1)).value().content, "widget, changed");
  EXPECT_EQ(client.get(page_name(2)).value().content, "widget, back");
}

// Runs with the memory cache alone, and with a store alone.
class EitherCache : public ::testing::TestWithParam<bool> {
 protected:
  EitherCache() {
    if (!GetParam()) return;
    rig.options.store = std::make_shared<MemoryStore>(rig.clock);
    rig.options.cache.max_bytes = 0;
  }

  // The update time stays, as the service's often does.
  void write(const std::string& content) const {
    rig.service.add({.name = name, .content = content, .title = "T", .update_time = Timestamp(1h)});
  }

  Rig rig{0};
  const std::string name = page_name(0);
};
INSTANTIATE_TEST_SUITE_P(Caches, EitherCache, ::testing::Bool());

TEST_P(EitherCache, ANarrowRefreshKeepsAWholePageUnlessThatHasChanged) {
  const Client client(rig.options);
  const auto refresh_basic = [&] {
    return client.get(GetRequest(name).view(DocumentView::Basic),
                      CallOptions().cache(CacheMode::Refresh));
  };
  write("one");
  EXPECT_THAT(client.get(name), IsOk());
  EXPECT_THAT(refresh_basic(), IsOk());
  EXPECT_EQ(client.get(name).value().content, "one");
  EXPECT_EQ(rig.requests(), 2U);
  write("longer");
  EXPECT_THAT(refresh_basic(), IsOk());
  EXPECT_EQ(client.get(name).value().content, "longer");
}

TEST_P(EitherCache, SearchHitsDoNotKeepACopyPastItsLifetime) {
  const Client client(rig.options);
  write("widget one");
  EXPECT_THAT(client.get(name), IsOk());
  write("widget two");
  for (int i = 0; i < 6; ++i) {
    rig.clock->advance(10min);
    EXPECT_THAT(client.search_page("widget").value().results, SizeIs(1));
  }
  EXPECT_EQ(client.get(name).value().content, "widget two");
}

TEST_P(EitherCache, ACopyExpiresWhileTheMachineSleeps) {
  const Client client(rig.options);
  write("one");
  EXPECT_THAT(client.get(name), IsOk());
  write("two");
  rig.clock->shift_calendar(72h);
  EXPECT_EQ(client.get(name).value().content, "two");
}

TEST(Cache, AStoredCopyFromTheFutureIsNotServed) {
  Rig rig(1);
  rig.options.store = std::make_shared<MemoryStore>(rig.clock);
  rig.clock->shift_calendar(std::chrono::days(365));
  EXPECT_THAT(Client(rig.options).get(page_name(0)), IsOk());
  rig.clock->shift_calendar(-std::chrono::days(365));
  rig.service.add(page_name(0), "new");
  EXPECT_EQ(Client(rig.options).get(page_name(0)).value().content, "new");
}

TEST(Cache, ASlowLookupDoesNotUndoARefresh) {
  struct SlowStore : MemoryStore {
    using MemoryStore::MemoryStore;
    Result<std::vector<std::optional<std::string>>> get(
        std::span<const std::string> keys) override {
      auto values = MemoryStore::get(keys);
      if (go.valid()) go.get();
      return values;
    }
    std::future<void> go;
  };
  Rig rig(1);
  const auto store = std::make_shared<SlowStore>(rig.clock);
  rig.options.store = store;
  rig.options.quota = std::nullopt;
  EXPECT_THAT(Client(rig.options).get(page_name(0)), IsOk());
  rig.service.add(page_name(0), "new");
  std::promise<void> go;
  store->go = go.get_future();
  const Client client(rig.options);
  Future<Document> slow = client.get_async(page_name(0));
  EXPECT_EQ(client.get(page_name(0), CallOptions().cache(CacheMode::Refresh)).value().content,
            "new");
  go.set_value();
  EXPECT_EQ(slow.get().value().content, "new");
  EXPECT_EQ(client.get(page_name(0)).value().content, "new");
}

TEST(Cache, AnExpiredCopyInTheStoreServesOfflineAndInAnOutage) {
  Rig rig;
  rig.options.store = std::make_shared<MemoryStore>(rig.clock);
  rig.options.cache = {.max_bytes = 0, .serve_stale_for = 24h, .keep_expired_for = 240h};
  ASSERT_THAT(Client(rig.options).get(page_name(0)), IsOk());
  const Client client(rig.options);
  const auto offline = CallOptions().cache(CacheMode::Offline);
  rig.clock->advance(5h);
  EXPECT_EQ(client.get(page_name(0), offline).age(), 5h);
  EXPECT_THAT(client.get(page_name(1), offline), FailsWith(StatusCode::Unavailable));
  EXPECT_EQ(rig.requests(), 1U);

  rig.service.script(Fault::error(StatusCode::Unavailable), 100);
  EXPECT_TRUE(client.get(page_name(0)).stale());
  rig.clock->advance(48h);
  EXPECT_THAT(client.get(page_name(0)), FailsWith(StatusCode::Unavailable));
  EXPECT_TRUE(client.get(page_name(0), offline).stale());
  rig.clock->advance(240h);
  EXPECT_THAT(client.get(page_name(0), offline), FailsWith(StatusCode::Unavailable));
}

}  // namespace
}  // namespace devknowledge::test
