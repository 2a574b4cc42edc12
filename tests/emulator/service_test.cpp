#include <gmock/gmock.h>

#include <set>

#include "devknowledge/devknowledge.hpp"
#include "devknowledge/testing/fake_service.hpp"

namespace devknowledge::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Service : public ::testing::Test {
 protected:
  void SetUp() override { start({.quota = std::nullopt}); }

  void start(ServiceOptions options) {
    options.clock = clock;
    options.built_in_corpus = false;
    service = FakeService(options);
    service.add({.name = "https://a.test/one",
                 .content = "Intro.\n\n## Apples\n\nRed apples and pears.",
                 .update_time = *parse_timestamp("2026-01-01T00:00:00Z")});
    service.add("b.test/two", "# Päron\n\nGröna pears. More pears.");
  }

  template <class T>
  Result<T> ask(const Query& query) {
    const Served served = service.serve(query, {{"x-goog-api-key", "test-key"}});
    if (!served.reply) return served.reply.status();
    return std::get<T>(*served.reply);
  }
  Result<std::vector<Document>> get(const DocumentsQuery& query) {
    return ask<std::vector<Document>>(query);
  }
  Result<SearchPage> search(const SearchQuery& query) { return ask<SearchPage>(query); }
  Status answer() { return ask<Answer>(AnswerQuery{"pears"}).status(); }

  // The first letter of each host that has a hit.
  std::string hosts_matching(const std::string& filter) {
    const Result<SearchPage> page = search({.text = "pears", .filter = filter});
    if (!page) return page.status().to_string();
    std::set<char> letters;
    for (const DocumentChunk& hit : page->results) letters.insert(hit.document.data_source[0]);
    return {letters.begin(), letters.end()};
  }

  const std::string one = "documents/a.test/one";
  const std::string two = "documents/b.test/two";
  const std::shared_ptr<FakeClock> clock = std::make_shared<FakeClock>();
  FakeService service;
};

TEST_F(Service, FillsInWhatADocumentLacks) {
  EXPECT_EQ(get({{two}}).value().at(0), (Document{.name = two,
                                                  .uri = "https://b.test/two",
                                                  .content = "# Päron\n\nGröna pears. More pears.",
                                                  .data_source = "b.test",
                                                  .title = "Päron",
                                                  .update_time = clock->wall_time(),
                                                  .view = DocumentView::Content,
                                                  .content_length_bytes = 35}));
  EXPECT_THROW(service.add("", "text"), StatusError);
}

TEST_F(Service, AppliesViewsAndMasks) {
  const Document basic = get({{two}, DocumentView::Basic}).value().at(0);
  EXPECT_EQ(basic.content, "");
  EXPECT_EQ(basic.content_length_bytes, 35);
  EXPECT_THAT(get({.names = {two, one}, .fields = fields::document.title}).value(),
              ElementsAre(Document{.title = "Päron"}, Document{.title = "Apples"}));
  // As on the real service, a mask without the token ends the paging.
  EXPECT_EQ(
      search({.text = "pears", .page_size = 1, .fields = fields::search.results.parent}).value(),
      (SearchPage{{{.parent = two}}}));
}

TEST_F(Service, OneMissingNameFailsTheBatchAndIsNamedOnlyIfAsked) {
  const DocumentsQuery query{{one, "documents/a.test/gone"}};
  EXPECT_EQ(get(query).status().to_string(), "NOT_FOUND: Document not found.");
  start({.name_missing = true});
  EXPECT_EQ(get(query).status().details().resource_name, "documents/a.test/gone");
}

TEST_F(Service, EnforcesTheLimitsOfTheContract) {
  std::string long_text;
  for (int i = 0; i < 500; ++i) long_text += "é";
  EXPECT_TRUE(get({std::vector(20, one)}).ok());
  EXPECT_TRUE(search({long_text}).ok());
  for (const Query& query : std::vector<Query>{
           DocumentsQuery{std::vector(21, one)}, DocumentsQuery{}, DocumentsQuery{{"a.test/one"}},
           DocumentsQuery{{"documents/" + long_text}}, SearchQuery{long_text + 'x'}, SearchQuery{},
           SearchQuery{"x", "uri = \"" + long_text + '"'}, SearchQuery{"x", "", -1},
           SearchQuery{"x", "", 0, "made-up"}, AnswerQuery{" "}}) {
    EXPECT_EQ(ask<Answer>(query).status().http_status(), 400);
  }
}

TEST_F(Service, PagesCoverEveryHitOnce) {
  for (int i = 0; i < 205; ++i) service.add("c.test/" + std::to_string(i), "plums");
  EXPECT_EQ(search({"plum"})->results.size(), 5U);
  std::set<std::string> parents;
  std::vector<std::size_t> sizes;
  SearchQuery query{.text = "plum", .page_size = 1000};
  do {
    const SearchPage page = search(query).value();
    sizes.push_back(page.results.size());
    for (const DocumentChunk& hit : page.results) parents.insert(hit.parent);
    query.page_token = page.next_page_token;
  } while (!query.page_token.empty());
  EXPECT_THAT(sizes, ElementsAre(100, 100, 5));
  EXPECT_EQ(parents.size(), 205U);
  EXPECT_FALSE(search({"pears", "", 0, search({"plum"})->next_page_token}).ok());
}

TEST_F(Service, SearchFollowsChangesToTheCorpus) {
  EXPECT_EQ(search({"red pears"})->results.at(0).content, "## Apples\n\nRed apples and pears.");
  EXPECT_TRUE(service.remove("a.test/one"));
  EXPECT_FALSE(service.remove("a.test/one"));
  EXPECT_EQ(search({"red"}).value(), SearchPage());
  service.add(two, "Red now.");
  EXPECT_EQ(search({"red"})->results.at(0).parent, two);
}

TEST_F(Service, LongTextIsCutBetweenCharacters) {
  std::string content = "x";
  for (int i = 0; i < 2000; ++i) content += "語";
  service.add({.name = "c.test/long", .content = content, .title = "kanji"});
  const SearchPage page = search({"kanji"}).value();
  std::string joined;
  for (const DocumentChunk& hit : page.results) {
    EXPECT_TRUE(detail::count_characters(hit.content));
    joined += hit.content;
  }
  EXPECT_GT(page.results.size(), 1U);
  EXPECT_EQ(joined, content);
}

TEST_F(Service, FiltersCompareEachField) {
  EXPECT_EQ(hosts_matching(R"(data_source = "a.test")"), "a");
  EXPECT_EQ(hosts_matching(R"(uri!="https://a.test/one")"), "b");
  EXPECT_EQ(hosts_matching(R"(-uri = "a\"b")"), "ab");
  EXPECT_EQ(hosts_matching(R"(update_time <= "2026-01-01T01:00:00+01:00")"), "a");
  EXPECT_EQ(hosts_matching(R"(update_time > "2026-01-01T00:00:00Z")"), "b");
  EXPECT_EQ(hosts_matching("content_length_bytes < 35"), "");
  EXPECT_EQ(hosts_matching("NOT (content_length_bytes >= 36)"), "b");
}

TEST_F(Service, OrBindsTighterThanAnd) {
  const std::string a = R"(data_source = "a.test")";
  const std::string b = R"(data_source = "b.test")";
  EXPECT_EQ(hosts_matching(a + " OR " + b + " AND " + b), "b");
  EXPECT_EQ(hosts_matching(a + " OR (" + b + " AND " + b + ')'), "ab");
}

TEST_F(Service, RefusesFiltersThatTheServiceWould) {
  for (const std::string& filter : std::vector<std::string>{
           R"(dataSource = "a")", "uri = a", R"(uri < "a")", R"(uri = "a)", R"((uri = "a")",
           R"(uri = "a" and uri = "b")", R"(update_time > "today")", R"(uri = "a" OR)",
           R"(update_time != "2026-01-01T00:00:00Z")", "content_length_bytes = \"1\"",
           std::string(400, '(')}) {
    EXPECT_THAT(hosts_matching(filter), HasSubstr("The filter is not valid: expected")) << filter;
  }
}

TEST_F(Service, AnswersCiteTheirSourcesInBytes) {
  const Answer reply = ask<Answer>(AnswerQuery{"pears"}).value();
  EXPECT_EQ(reply.text, "Gröna pears. Red apples and pears.");
  ASSERT_EQ(reply.citations.size(), 2U);
  EXPECT_EQ(reply.citations[1], (Citation{14, 35, {{1}}}));
  EXPECT_EQ(reply.references.at(1).chunk().parent, one);
  EXPECT_EQ(reply.references.at(1).chunk().id, "");
}

TEST_F(Service, ChecksCredentials) {
  const auto status = [this](const Headers& headers) {
    return service.serve(SearchQuery{"x"}, headers).reply.status();
  };
  EXPECT_TRUE(status({{"authorization", "Bearer test-token"}}).ok());
  EXPECT_EQ(status({{"authorization", "Bearer other"}}).http_status(), 401);
  EXPECT_TRUE(status({}).ok());
  EXPECT_EQ(service.serve(AnswerQuery{"x"}, {}).reply.status().http_status(), 401);
  EXPECT_EQ(status({{"x-goog-api-key", "other"}}).reason(), "API_KEY_INVALID");
  start({.api_key = ""});
  EXPECT_TRUE(status({{"x-goog-api-key", "other"}}).ok());
}

TEST_F(Service, AWindowOpensAtItsFirstRequestAndFailuresCount) {
  start({.quota = QuotaLimits{.documents = 2}});
  clock->advance(13s);
  EXPECT_EQ(get({{"documents/a.test/gone"}}).status().code(), StatusCode::NotFound);
  clock->advance(59s);
  EXPECT_TRUE(get({{one}}).ok());
  const Status refusal = get({{one}}).status();
  EXPECT_EQ(cause_of(refusal), Cause::RateLimit);
  EXPECT_EQ(refusal.metadata("window_start_time"), "1800014413");
  EXPECT_TRUE(search({"x"}).ok());
  clock->advance(1s);
  EXPECT_TRUE(get({{one}}).ok());
  EXPECT_TRUE(get({{one}}).ok());
}

TEST_F(Service, AnswersSpendSearchQuotaAndReturnAtMidnightPacific) {
  start({.quota = QuotaLimits{.search = 1, .answers_per_day = 2}});
  EXPECT_TRUE(answer().ok());
  EXPECT_EQ(cause_of(search({"x"}).status()), Cause::RateLimit);
  EXPECT_EQ(cause_of(answer()), Cause::RateLimit);
  clock->advance(1min);
  EXPECT_TRUE(answer().ok());
  clock->advance(20h - 1min - 1s);
  EXPECT_EQ(cause_of(answer()), Cause::DailyQuota);
  EXPECT_EQ(answer().metadata("window_start_time"), "1800000000");  // 2027-01-15T08:00:00Z
  clock->advance(1s);
  EXPECT_TRUE(answer().ok());
}

TEST_F(Service, QueuedFaultsComeBeforeTheHook) {
  service.script(Fault::error(StatusCode::Internal), 2);
  service.script(Fault());
  service.on_request([this](const Query&) {
    service.on_request({});
    return Fault::stall();
  });
  for (int i = 0; i < 5; ++i) static_cast<void>(answer());
  std::vector<StatusCode> codes;
  for (const LoggedRequest& request : service.requests()) codes.push_back(request.status.code());
  using enum StatusCode;
  EXPECT_THAT(codes, ElementsAre(Internal, Internal, Ok, DeadlineExceeded, Ok));
  service.clear_requests();
  EXPECT_TRUE(service.requests().empty());
}

TEST_F(Service, LatencyAndDelaysPassOnTheClientsClock) {
  start({.latency = 2s});
  service.script(Fault::delay(5s));
  const Client client(service.client_options());
  EXPECT_TRUE(client.get(one).ok());
  EXPECT_TRUE(client.get(two).ok());
  EXPECT_EQ(service.requests().at(1).time, Instant(7s));
  EXPECT_THAT(service.requests().at(1).headers,
              ::testing::Contains(::testing::Pair("x-goog-api-key", "test-key")));
}

TEST_F(Service, AStallLastsUntilTheCallersTimeout) {
  service.script(Fault::stall());
  const Client client(service.client_options());
  EXPECT_EQ(client.get(one, CallOptions().timeout(9s)).status().code(),
            StatusCode::DeadlineExceeded);
  EXPECT_EQ(clock->elapsed(), 9s);
}

TEST_F(Service, AScriptedRateLimitHoldsTheClientForItsWait) {
  service.script(Fault::rate_limit(20s));
  EXPECT_TRUE(Client(service.client_options()).get(one).ok());
  EXPECT_EQ(cause_of(service.requests().at(0).status), Cause::RateLimit);
  EXPECT_GE(service.requests().at(1).time, Instant(20s));
  EXPECT_LE(service.requests().at(1).time, Instant(21s));
}

TEST_F(Service, AScriptedSpentDayIsNotRetried) {
  service.script(Fault::daily_quota());
  const Status status = Client(service.client_options()).answer("pears").status();
  EXPECT_EQ(cause_of(status), Cause::DailyQuota);
  EXPECT_EQ(status.stop_reason(), StopReason::DailyQuota);
  EXPECT_EQ(service.requests().size(), 1U);
}

TEST_F(Service, WhileItIsDownItKeepsItsQuotaAndItsFaults) {
  start({.quota = QuotaLimits{.answers_per_day = 2}});
  service.script(Fault::error(StatusCode::Aborted));
  service.set_down(true);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(answer().code(), StatusCode::Unavailable);
  service.set_down(false);
  EXPECT_EQ(answer().code(), StatusCode::Aborted);
  EXPECT_TRUE(answer().ok());
  EXPECT_EQ(service.requests().size(), 5U);
}

TEST_F(Service, ATransportKeepsItsServiceAlive) {
  const Client client(FakeService().client_options());
  EXPECT_EQ(client.get("docs.example.com/storage/creating-buckets").value().title,
            "Create a bucket");
}

}  // namespace
}  // namespace devknowledge::testing
