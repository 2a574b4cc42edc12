// What a model is told when a call cannot be served.
#include "mcp_server/agent_server.hpp"
#include "mcp_server/page_replies.hpp"

namespace devknowledge::test {
namespace {

TEST_F(AgentServer, AMissOnTheOldSiteNamesTheNewOne) {
  EXPECT_THAT(text_of("get_documents", {{"names", {"https://cloud.google.com/run/docs"}}}, true),
              HasSubstr("Try https://docs.cloud.google.com/run/docs"));
}

TEST_F(AgentServer, OfflineItDoesNotSayToTryAgain) {
  call_options.cache(CacheMode::Offline);
  const auto says_so = AllOf(HasSubstr("This server is offline"), Not(HasSubstr("Try again")));
  EXPECT_THAT(text_of("get_documents", {{"names", {page_name(1)}}}, true), says_so);
  EXPECT_THAT(text_of("search_documents", {{"query", "widget"}}, true), says_so);
  EXPECT_THAT(text_of("answer_query", {{"query", "widget"}}, true), says_so);
}

TEST_F(AgentServer, TheAdviceFitsTheCause) {
  const auto advice = [](const Status& error) {
    Rig failing;
    failing.service.script(Fault::error(error), 100);
    const Result<Document> page =
        Client(failing.options).get(page_name(1), CallOptions().timeout(45s));
    return mcp_server::advice_for(page.status());
  };
  EXPECT_THAT(advice({StatusCode::Unavailable, "Down."}), StartsWith("Try again in a minute."));
  EXPECT_THAT(advice({StatusCode::ResourceExhausted, "Over.", {.retry_after = 300s}}),
              StartsWith("Try again in 5 min"));
  EXPECT_THAT(advice({StatusCode::ResourceExhausted, "Over the limit per day."}),
              StartsWith("Trying again will not help"));
  EXPECT_THAT(advice({StatusCode::PermissionDenied, "No."}),
              StartsWith("Trying again will not help"));
  EXPECT_THAT(mcp_server::advice_for({StatusCode::Unavailable, "", {.origin = Origin::Connection}}),
              HasSubstr("check its network"));
}

TEST_F(AgentServer, ASourceThatCannotMatchSaysWhatWould) {
  for (const char* tool : {"search_documents", "answer_query"}) {
    EXPECT_THAT(text_of(tool, {{"query", "widget"}, {"sources", {"bigquery"}}}, true),
                HasSubstr("such as docs.cloud.google.com/bigquery"));
  }
  EXPECT_EQ(rig.requests(), 0U);
  EXPECT_THAT(text_of("search_documents", {{"query", "widget"}, {"sources", {"h.test/none"}}}),
              HasSubstr("Search without them"));
}

TEST_F(AgentServer, ALongQuestionStillGivesPassages) {
  std::string question = "item7";
  for (int i = 0; i < 300; ++i) question += " ж";
  const auto passages = AllOf(HasSubstr("first 500 characters"), HasSubstr("of item7 "));
  EXPECT_THAT(text_of("search_documents", {{"query", question}}), passages);
  EXPECT_THAT(rig.query<SearchQuery>(0).text, SizeIs(5 + 247 * 3 + 1));
  for (const StatusCode code : {StatusCode::Internal, StatusCode::InvalidArgument}) {
    rig.service.script(Fault::error(code));
    EXPECT_THAT(text_of("answer_query", {{"query", question}}), passages);
  }
}

}  // namespace
}  // namespace devknowledge::test
