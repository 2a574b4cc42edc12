#include "client/rig.hpp"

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
    rig.service.script(Fault::error(StatusCode::PermissionDenied));
    EXPECT_THAT(client.get(page_name(0)), FailsWith(StatusCode::PermissionDenied));
    rig.clock->advance(24h);
    rig.service.script(Fault::error(StatusCode::Unavailable), 5);
    EXPECT_THAT(client.get(page_name(0)), FailsWith(StatusCode::Unavailable));
  }
}

TEST(Cache, SearchHitsRenewAndDropPagesForFree) {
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
  rig.clock->advance(59min);
  rig.service.clear_requests();
  EXPECT_THAT(client.get(page_name(0)), IsOk());
  EXPECT_EQ(rig.requests(), 0U);
}

}  // namespace
}  // namespace devknowledge::test
