// Checks this library against the real service, with your key:
//
//     DEVELOPERKNOWLEDGE_API_KEY=... build/test/tests/live_test --live
//
// It spends about ten requests and one of the day's answers. CTest runs it only on the emulator.

#include <gmock/gmock.h>

#include <iostream>
#include <string_view>

#include "devknowledge/devknowledge.hpp"
#include "devknowledge/mcp.hpp"

namespace devknowledge {
namespace {

constexpr const char* topic = "create a storage bucket";

// Nothing here names a page, so that it holds for any corpus.
class Live : public ::testing::Test {
 protected:
  static void SetUpTestSuite() { client.emplace(); }
  static void TearDownTestSuite() { client.reset(); }

  void SetUp() override {
    // After the first test this comes from the cache.
    const Result<SearchPage> page = client->search_page(SearchRequest(topic).page_size(2));
    ASSERT_TRUE(page.ok()) << page.status().to_string();
    ASSERT_FALSE(page->results.empty());
    first_page = *page;
    top = page->results.front();
  }

  static inline std::optional<Client> client;
  SearchPage first_page;
  DocumentChunk top;
};

TEST_F(Live, SearchContinuesFromItsToken) {
  ASSERT_NE(first_page.next_page_token, "");
  const SearchPage next =
      client->search_page(SearchRequest(topic).page_size(2).page_token(first_page.next_page_token))
          .value();
  EXPECT_NE(next.results.at(0), top);
}

TEST_F(Live, SearchHonoursAFilterAndAMask) {
  const SearchPage page =
      client
          ->search_page(SearchRequest(topic)
                            .filter(filters::data_source == top.document.data_source)
                            .fields(fields::search.results.document.data_source))
          .value();
  EXPECT_FALSE(page.results.empty());
  for (const DocumentChunk& hit : page.results) {
    EXPECT_EQ(hit.document.data_source, top.document.data_source);
    EXPECT_EQ(hit.content, "");
  }
}

TEST_F(Live, GetHonoursViews) {
  const Document basic = client->get(GetRequest(top.parent).view(DocumentView::Basic)).value();
  const Document whole = client->get(top.document.uri).value();
  EXPECT_EQ(basic.content, "");
  EXPECT_EQ(whole.name, top.parent);
  EXPECT_EQ(whole.content.size(), static_cast<std::size_t>(basic.content_length_bytes));
}

TEST_F(Live, AMissingNameFailsAlone) {
  const auto pages = client->batch_get({top.parent + "/no-such-page", top.parent},
                                       CallOptions().cache(CacheMode::Bypass));
  EXPECT_EQ(pages.at(0).status().code(), StatusCode::NotFound) << pages.at(0).status().to_string();
  EXPECT_EQ(pages.at(1).value().name, top.parent);
}

TEST_F(Live, AnAnswersCitationsFitItsText) {
  const Answer answer = client->answer("How do I create a storage bucket?").value();
  EXPECT_NE(answer.text, "");
  for (const Citation& citation : answer.citations) {
    EXPECT_EQ(std::ssize(answer.cited_text(citation)), citation.end_index - citation.start_index);
    EXPECT_EQ(answer.sources(citation).size(), citation.sources.size());
  }
}

TEST_F(Live, McpServesTheSamePage) {
  const Client over_mcp({.transport = mcp_transport()});
  EXPECT_EQ(over_mcp.get(top.parent).value().content, client->get(top.parent).value().content);
}

TEST_F(Live, ABadKeyIsACredentialsError) {
  const Status status =
      Client({.credentials = Credentials::api_key("bad-key")}).check_credentials();
  EXPECT_EQ(cause_of(status), Cause::Credentials) << status.to_string();
}

}  // namespace
}  // namespace devknowledge

int main(int argc, char** argv) {
  ::testing::InitGoogleTest(&argc, argv);
  if (argc == 2 && std::string_view(argv[1]) == "--live") return RUN_ALL_TESTS();
  std::cerr << "These tests spend your own quota. Set a key, and pass --live to run them.\n";
  return 2;
}
