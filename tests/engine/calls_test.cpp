#include "support/environment.hpp"
#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

TEST(Get, TakesAUrlAndGivesEveryField) {
  const Rig rig;
  const Document page = Client(rig.options).get("https://h.test/p1/?hl=fr#top").value();
  EXPECT_EQ(page.name, page_name(1));
  EXPECT_EQ(page.uri, "https://h.test/p1");
  EXPECT_EQ(page.content, page_text(page.name));
  EXPECT_EQ(page.title, "Page");
  EXPECT_EQ(page.view, DocumentView::Content);
}

TEST(Get, AMissingPageIsNamedInItsError) {
  const Rig rig;
  const Result<Document> page = Client(rig.options).get("h.test/none");
  EXPECT_THAT(page, FailsWith(StatusCode::NotFound));
  EXPECT_THAT(page.status().message(), HasSubstr("documents/h.test/none"));
}

TEST(Calls, BadInputSpendsNothing) {
  const Rig rig;
  const Client client(rig.options);
  const auto invalid = FailsWith(StatusCode::InvalidArgument);
  const Filter too_long = filters::uri == std::string(493, 'x');
  EXPECT_THAT(client.get(""), invalid);
  EXPECT_THAT(client.search_page(" "), invalid);
  EXPECT_THAT(client.search_page(std::string(501, 'x')), invalid);
  EXPECT_THAT(client.search_page(SearchRequest("q").filter(too_long)), invalid);
  EXPECT_THAT(client.search_page(SearchRequest("q").page_size(-1)), invalid);
  EXPECT_THAT(client.answer("caf\xE9"), invalid);
  EXPECT_THAT(client.list_tools(), FailsWith(StatusCode::Unimplemented));
  EXPECT_THAT(client.batch_get(std::vector<std::string>()), SizeIs(0));
  EXPECT_EQ(rig.requests(), 0U);
}

TEST(Calls, LimitsCountCharacters) {
  const Rig rig;
  std::string value;
  for (int i = 0; i < 492; ++i) value += "é";
  EXPECT_THAT(Client(rig.options)
                  .search_page(SearchRequest(value + "12345678").filter(filters::uri == value)),
              IsOk());
}

TEST(Calls, AnAnswerHasCitationsAndIsNeverEmpty) {
  const Rig rig;
  const Client client(rig.options);
  const Answer answer = client.answer("widget").value();
  ASSERT_FALSE(answer.citations.empty());
  EXPECT_NE(answer.cited_text(answer.citations[0]), "");
  EXPECT_THAT(answer.sources(answer.citations[0]).at(0).parent, HasSubstr("h.test"));
  rig.service.script(raw(200, "{}"));
  EXPECT_THAT(client.answer("other"), FailsWith(StatusCode::Internal));
}

TEST(Calls, AMaskNeverBreaksBatching) {
  const Rig rig;
  const auto pages =
      Client(rig.options).batch_get(BatchGetRequest(page_names(3)).fields(fields::document.title));
  EXPECT_EQ(pages.at(2).value(), (Document{.name = page_name(2), .title = "Page"}));
  EXPECT_EQ(rig.requests(), 1U);
}

TEST(Calls, ABadKeyIsUnauthenticatedAndSaysWhatToDo) {
  Rig rig;
  rig.options.credentials = Credentials::api_key("wrong-key");
  const Status status = Client(rig.options).check_credentials();
  EXPECT_EQ(status.code(), StatusCode::Unauthenticated);
  EXPECT_EQ(status.reason(), "API_KEY_INVALID");
  EXPECT_THAT(status.message(), HasSubstr("Credentials::api_key"));
}

TEST(Calls, ADisabledApiSaysHowToEnableIt) {
  const Rig rig;
  rig.service.script(Fault::error({StatusCode::NotFound, "Off.", {.reason = "SERVICE_DISABLED"}}));
  const Result<Document> page = Client(rig.options).get(page_name(0));
  EXPECT_THAT(page, FailsWith(StatusCode::PermissionDenied));
  EXPECT_THAT(page.status().message(), HasSubstr("gcloud services enable"));
}

Connection connection_of(ClientOptions options) {
  Connection seen;
  options.transport = [&seen](Runtime&, const Connection& connection) {
    seen = connection;
    return Status(StatusCode::Aborted, "Seen.");
  };
  EXPECT_EQ(Client(options).status().code(), StatusCode::Aborted);
  return seen;
}

TEST(Settings, TheEndpointIsTheOptionThenTheVariableThenGoogles) {
  ClientOptions options{.credentials = Credentials::api_key("a-key")};
  ScopedVariable variable("DEVELOPERKNOWLEDGE_ENDPOINT", std::nullopt);
  EXPECT_EQ(connection_of(options).endpoint, "https://developerknowledge.googleapis.com");
  variable.set("http://localhost:1/\n");
  EXPECT_EQ(connection_of(options).endpoint, "http://localhost:1");
  options.endpoint = "http://[::1]:2";
  EXPECT_EQ(connection_of(options).endpoint, "http://[::1]:2");
}

TEST(Settings, AnUnsafeEndpointFailsEveryCall) {
  Rig rig;
  for (const char* endpoint :
       {"http://example.test", "http://127.0.0.1.example.test", "example.test",
        "https://example.test/v1", "https://u:p@example.test", "file:///x"}) {
    rig.options.endpoint = endpoint;
    EXPECT_THAT(Client(rig.options).get(page_name(0)), FailsWith(StatusCode::InvalidArgument))
        << endpoint;
  }
  EXPECT_EQ(rig.requests(), 0U);
}

std::vector<Result<DocumentChunk>> all_of(Range<DocumentChunk> range) {
  std::vector<Result<DocumentChunk>> hits;
  for (Result<DocumentChunk>& hit : range) hits.push_back(std::move(hit));
  return hits;
}

static_assert(std::ranges::input_range<Range<DocumentChunk>>);

TEST(Search, FetchesNothingBeforeItIsRead) {
  const Rig rig;
  auto hits = Client(rig.options).search(SearchRequest("widget").page_size(2));
  EXPECT_EQ(rig.requests(), 0U);
  auto hit = hits.begin();
  EXPECT_THAT(*++hit, IsOk());
  EXPECT_EQ(rig.requests(), 1U);
  EXPECT_THAT(*++hit, IsOk());
  EXPECT_EQ(rig.requests(), 2U);
}

TEST(Search, ALimitSpendsTheFewestRequests) {
  for (const auto& [limit, requests] : {std::pair(0U, 0U), {7, 1}, {100, 1}, {101, 2}}) {
    const Rig rig(150);
    EXPECT_THAT(all_of(Client(rig.options).search(SearchRequest("widget").limit(limit))),
                SizeIs(limit));
    EXPECT_EQ(rig.requests(), requests);
  }
}

TEST(Search, AMaskNeverEndsPaging) {
  const Rig rig(9);
  const auto request = SearchRequest("widget").page_size(3).fields(fields::search.results.parent);
  const auto hits = Client(rig.options).search_async(request).get().value();
  EXPECT_THAT(hits, SizeIs(9));
  EXPECT_EQ(hits.back().content, "");
}

TEST(Search, PagesCanBeTakenOneAtATime) {
  const Rig rig(3);
  const Client client(rig.options);
  const SearchPage first = client.search_page(SearchRequest("widget").limit(2)).value();
  const SearchPage last =
      client.search_page(SearchRequest("widget").page_token(first.next_page_token)).value();
  EXPECT_THAT(first.results, SizeIs(2));
  EXPECT_THAT(last.results, SizeIs(1));
  EXPECT_EQ(last.next_page_token, "");
}

// F66
TEST(Search, APageNeverHoldsMoreThanTheLimit) {
  const Rig rig(12);
  const Client client(rig.options);
  const SearchPage first =
      client.search_page(SearchRequest("widget").limit(3).page_size(10)).value();
  EXPECT_THAT(first.results, SizeIs(3));
  const auto rest = SearchRequest("widget").page_size(20).page_token(first.next_page_token);
  EXPECT_THAT(client.search_page(rest).value().results, SizeIs(9));
  EXPECT_THAT(client.search_page(SearchRequest("widget").limit(0)).value().results, SizeIs(0));
  EXPECT_EQ(rig.requests(), 2U);
}

// F62
TEST(Settings, APlaceholderIsNamedAsTheCause) {
  for (std::string ClientOptions::*setting :
       {&ClientOptions::endpoint, &ClientOptions::quota_project}) {
    Rig rig;
    rig.options.*setting = "${SETTING}";
    EXPECT_THAT(Client(rig.options).status().message(), HasSubstr("placeholder"));
  }
}

TEST(Search, AnEmptyPageWithATokenIsNotTheEnd) {
  const Rig rig;
  rig.service.script(raw(200, R"({"nextPageToken":"a"})"));
  rig.service.script(raw(200, R"({"results":[{"parent":"p"}]})"));
  EXPECT_THAT(all_of(Client(rig.options).search("q")), ElementsAre(IsOk()));
}

TEST(Search, AFailedPageIsTheLastResult) {
  const Rig rig;
  rig.service.script(Fault());
  rig.service.script(Fault::error(StatusCode::Internal));
  EXPECT_THAT(all_of(Client(rig.options).search(SearchRequest("widget").page_size(1))),
              ElementsAre(IsOk(), FailsWith(StatusCode::Internal)));
}

TEST(Search, AServerCannotMakeItLoop) {
  const std::string hit = R"("results":[{"parent":"p"}],)";
  for (const auto& [results, period, requests] :
       {std::tuple(hit, 2, 3U), {"", 1 << 20, 10U}, {hit, 1 << 20, 1000U}}) {
    const Rig rig(0);
    rig.service.on_request([text = results, cycle = period, page = 0](const Query&) mutable {
      return raw(200,
                 '{' + text + R"("nextPageToken":"t)" + std::to_string(page++ % cycle) + "\"}");
    });
    EXPECT_THAT(all_of(Client(rig.options).search("q")).back(), FailsWith(StatusCode::Internal));
    EXPECT_EQ(rig.requests(), requests);
  }
}

TEST(Search, OneTimeoutCoversAllPages) {
  const Rig rig(9, {.latency = 2s});
  EXPECT_THAT(all_of(Client(rig.options)
                         .search(SearchRequest("widget").page_size(1), CallOptions().timeout(5s))),
              ElementsAre(IsOk(), IsOk(), FailsWith(StatusCode::DeadlineExceeded)));
}

TEST(SearchDocuments, ReadsEachParentOnceInTwoRequests) {
  const Rig rig(30, {.name_missing = true});
  const Client client(rig.options);
  EXPECT_THAT(client.search_documents(SearchRequest("widget").limit(20)).value(),
              ::testing::AllOf(SizeIs(20), Each(IsOk())));
  EXPECT_EQ(rig.requests(), 2U);

  rig.service.script(raw(200, R"({"results":[{"parent":"documents/h.test/p29"},
    {"parent":"documents/h.test/gone"},{"parent":"documents/h.test/p29"},{"parent":"documents/h.test/p28"}]})"));
  expect_pages({page_name(29), "", page_name(28)}, client.search_documents("other").value(),
               [](std::size_t i) { return i == 1; });
}

TEST(Results, AValueGoesThroughEachStepAndAnErrorPastThem) {
  const auto half = [](int number) -> Result<int> {
    if (number % 2 != 0) return Status(StatusCode::OutOfRange, "Odd.");
    return number / 2;
  };
  const auto text = [](int number) { return std::to_string(number); };
  EXPECT_EQ(half(12).and_then(half).transform(text).value_or("none"), "3");
  const Result<std::string> failed = half(6).and_then(half).and_then(half).transform(text);
  EXPECT_THAT(failed, FailsWith(StatusCode::OutOfRange));
  EXPECT_EQ(failed.value_or("none"), "none");

  int seen = 0;
  EXPECT_TRUE(half(8).transform([&seen](int number) { seen += number; }).ok());
  EXPECT_FALSE(half(7).transform([&seen](int number) { seen += number; }).ok());
  EXPECT_EQ(seen, 4);
}

TEST(Results, OnlyATemporaryGivesItsValueAway) {
  Result<Document> page = Document{.title = "Title"};
  EXPECT_EQ(page.transform(&Document::title).value_or(""), "Title");
  EXPECT_EQ(page.value_or(Document()).title, "Title");
  EXPECT_EQ(page->title, "Title");

  using Box = std::unique_ptr<int>;
  const auto pass = [](Box box) { return box; };
  EXPECT_EQ(*Result<Box>(std::make_unique<int>(5)).transform(pass).value_or(nullptr), 5);
}

TEST(Results, WhatIsMadeFromAStaleCopyIsStale) {
  Rig rig;
  rig.options.cache.serve_stale_for = 24h;
  const Client client(rig.options);
  ASSERT_THAT(client.get(page_name(0)), IsOk());
  rig.clock->advance(2h);
  rig.service.set_down(true);
  const Result<std::string> title = client.get(page_name(0)).transform(&Document::title);
  EXPECT_EQ(title.value_or(""), "Page");
  EXPECT_TRUE(title.stale());
  EXPECT_GE(title.age(), 2h);
}

}  // namespace
}  // namespace devknowledge::test
