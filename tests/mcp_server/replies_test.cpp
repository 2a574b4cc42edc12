// What a reply holds, and what it leaves for a second call.
#include "mcp_server/agent_server.hpp"

namespace devknowledge::test {
namespace {

struct AgentReplies : AgentServer {
  AgentReplies() {
    budget = 24000;
    rig.service.add("h.test/guide", long_page +
                                        "## Rows\n\n### Choose a kettle for tea\n\nLike so:\n\n"
                                        "### Go\n\n    gopher()\n\n### Java\n\n    duke()\n");
  }

  std::string get(const std::string& name, json arguments = json::object()) const {
    arguments["names"] = {name};
    return text_of("get_documents", arguments);
  }
};

TEST_F(AgentReplies, AQueryStopsAfterWhatMatchesWellUnlessMoreIsAskedFor) {
  const std::string best = get("h.test/long", {{"query", "item250"}});
  EXPECT_THAT(best, AllOf(HasSubstr("of item250 "), HasSubstr("https://h.test/long#part_250\n")));
  EXPECT_LT(best.size(), 600U);
  const std::string vague = get("h.test/long", {{"query", "length"}});
  EXPECT_LT(vague.size(), 7000U);
  EXPECT_THAT(vague, HasSubstr("More that matches:\n- Part "));
  EXPECT_THAT(get("h.test/long", {{"query", "length"}, {"max_bytes", 9000}}).size(),
              AllOf(::testing::Gt(8000U), ::testing::Le(9000U)));
}

TEST_F(AgentReplies, MaxBytesStaysWithinTheServersLimits) {
  budget = 3000;
  EXPECT_GT(get("h.test/long", {{"max_bytes", 50000}}).size(), 2500U);
  EXPECT_THAT(get("h.test/p1", {{"max_bytes", 10}}), HasSubstr("raised to 1000"));
  for (const char* tool : {"search_documents", "answer_query"}) {
    EXPECT_LE(text_of(tool, {{"query", "length"}, {"max_bytes", 1000}}).size(), 1000U);
  }
}

TEST_F(AgentReplies, ASectionComesUnderItsHeadingsWithAUrlToCite) {
  EXPECT_THAT(
      get("h.test/guide", {{"section", "Rows > Go"}}),
      ::testing::EndsWith("https://h.test/guide#choose_a_kettle_for_tea <==\n"
                          "Under: Rows > Choose a kettle for tea\n### Go\n\n    gopher()\n\n"));
}

TEST_F(AgentReplies, AFragmentThatMissesGivesAGuessOrTheOutline) {
  EXPECT_THAT(get("h.test/guide#choose-kettle"),
              AllOf(HasSubstr("is a guess"), HasSubstr("gopher()"), Not(HasSubstr("item1 "))));
  EXPECT_THAT(get("h.test/guide#gone"), AllOf(HasSubstr("- Part 1\n"), Not(HasSubstr("item1 "))));
}

TEST_F(AgentReplies, AnOutlineNamesEachTabOnce) {
  EXPECT_THAT(
      get("h.test/guide", {{"outline", "true"}}),
      ::testing::EndsWith("- Rows\n  - Choose a kettle for tea\nTabs of samples: Go, Java\n"));
}

TEST_F(AgentReplies, EveryToolTakesALanguage) {
  const auto only_go =
      AllOf(HasSubstr("gopher()"), Not(HasSubstr("duke()")), HasSubstr("left out: Java"));
  EXPECT_THAT(get("h.test/guide#rows", {{"language", "golang"}}), only_go);
  EXPECT_THAT(text_of("search_documents", {{"query", "duke"}, {"language", "go"}}), only_go);
  const std::size_t earlier = rig.requests();
  text_of("answer_query", {{"query", "kettle"}, {"language", "Go"}});
  EXPECT_THAT(rig.query<AnswerQuery>(earlier).text, HasSubstr("code in Go"));
}

TEST_F(AgentReplies, LongTitlesNamesAndNotesLeaveRoomInTheLeastBudget) {
  const std::string word(300, 'w');
  rig.service.add({.name = "h.test/" + word,
                   .content = "# " + word + "\n\n## Kettle " + word + "\n\n" + word + word + word,
                   .title = word});
  budget = 1000;
  EXPECT_THAT(get("h.test/" + word + "#kettle-" + std::string(100, 'x')), HasSubstr("\"offset\""));
}

struct GoogleReplies : AgentServer {
  GoogleReplies() { replies_as = mcp_server::Replies::AsGoogle; }

  json structured(const std::string& tool, json arguments) const {
    const json result = reply_to(tool_call(tool, std::move(arguments))).at("result");
    EXPECT_EQ(json::parse(result.at("content").at(0).at("text").get<std::string>()),
              result.at("structuredContent"));
    return result.at("structuredContent");
  }
};

TEST_F(GoogleReplies, HaveGooglesShapesAndWholePages) {
  const json pages =
      structured("get_documents", {{"names", {"documents/h.test/long", page_name(1)}}});
  ASSERT_THAT(pages.at("documents"), SizeIs(2));
  EXPECT_EQ(pages["documents"][0], json({{"name", "documents/h.test/long"},
                                         {"uri", "https://h.test/long"},
                                         {"content", long_page},
                                         {"title", "Long"}}));
  const json hit = structured("search_documents", {{"query", "item7"}}).at("results").at(0);
  EXPECT_THAT(hit, SizeIs(3));
  EXPECT_EQ(hit.at("parent"), "documents/h.test/long");
  EXPECT_TRUE(hit.contains("id") && hit.contains("content"));
  const json answer = structured("answer_query", {{"query", "item7"}});
  EXPECT_THAT(answer.at("answerText").get<std::string>(), HasSubstr("item"));
  EXPECT_EQ(answer.at("references").at(0), "documents/h.test/long");
}

TEST_F(GoogleReplies, FailWholeForOneMissingName) {
  EXPECT_THAT(text_of("get_documents", {{"names", {page_name(1), "documents/h.test/none"}}}, true),
              HasSubstr("h.test/none"));
}

}  // namespace
}  // namespace devknowledge::test
