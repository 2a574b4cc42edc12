// Arguments as hosts and models really send them.
#include "mcp_server/agent_server.hpp"

namespace devknowledge::test {
namespace {

TEST_F(AgentServer, AListMayComeAsText) {
  const std::string both = text_of("get_documents", {{"names", {"h.test/p1", "h.test/p2"}}});
  ASSERT_THAT(both, AllOf(HasSubstr("widget of documents/h.test/p1"), HasSubstr("h.test/p2")));
  for (const char* arguments : {
           R"({"names": "[\"h.test/p1\", \"h.test\\/p2\"]"})",
           R"({"names": "['h.test/p1','h.test/p2']"})",
           R"({"names": "h.test/p1, h.test/p2"})",
           R"({"names": "h.test/p1\nh.test/p2\n"})",
           R"({"names": ["h.test/p1", "", null, "h.test/p2"]})",
           R"({"Name": ["h.test/p1", "h.test/p2"]})",
           R"("{\"names\": [\"h.test/p1\", \"h.test/p2\"]}")",
       }) {
    EXPECT_EQ(text_of("get_documents", json::parse(arguments)), both) << arguments;
  }
}

TEST_F(AgentServer, EmptyValuesAreNotSet) {
  const std::string five = text_of("search_documents", {{"query", "widget"}});
  for (const char* arguments : {
           R"({"query": "widget", "limit": 0, "sources": []})",
           R"({"query": "widget", "limit": -1, "sources": [""]})",
           R"({"query": "widget", "limit": "", "sources": ""})",
           R"({"query": "widget", "limit": "null", "sources": "[]"})",
           R"({"query": ["widget"], "limit": null, "sources": null})",
       }) {
    EXPECT_EQ(text_of("search_documents", json::parse(arguments)), five) << arguments;
  }
  const json link = {"h.test/long#part_250"};
  EXPECT_EQ(
      text_of("get_documents", {{"names", link}, {"query", " "}, {"section", ""}, {"offset", 0}}),
      text_of("get_documents", {{"names", link}}));
}

TEST_F(AgentServer, NumbersAndTextStandForEachOther) {
  const std::string two = text_of("search_documents", {{"query", "widget"}, {"limit", 2}});
  EXPECT_NE(two, text_of("search_documents", {{"query", "widget"}}));
  EXPECT_EQ(text_of("search_documents", {{"query", "widget"}, {"limit", "2"}}), two);
  EXPECT_EQ(text_of("search_documents", {{"query", "widget"}, {"limit", 2.0}}), two);
  EXPECT_THAT(text_of("get_documents", {{"names", "h.test/long"}, {"query", 250}}),
              HasSubstr("of item250 "));
}

TEST_F(AgentServer, TextThatLooksLikeJsonStaysText) {
  for (const char* query : {"null", "[1]", "\"widget\"", "{\"a\":1}"}) {
    const std::size_t earlier = rig.requests();
    text_of("search_documents", {{"query", query}});
    EXPECT_EQ(rig.query<SearchQuery>(earlier).text, query);
  }
}

TEST_F(AgentServer, ANoteNamesWhatWasLeftOut) {
  EXPECT_THAT(text_of("get_documents", {{"names", {"h.test/long"}},
                                        {"name", "h.test/p1"},
                                        {"toolCallId", "call_1"},
                                        {"wait_for_previous", true}}),
              StartsWith(R"([Ignored arguments: "name", "toolCallId", "wait_for_previous".])"
                         "\n\n==> Long"));
  EXPECT_THAT(text_of("search_documents", {{"query", "widget"}, {"limit", 50}}),
              AllOf(StartsWith(R"(["limit" was lowered to 20.])"), HasSubstr("widget of")));
  EXPECT_THAT(text_of("get_documents", {{"names", page_names(25)}}),
              AllOf(StartsWith(R"([Only the first 20 of "names")"), HasSubstr("h.test/p19")));
}

TEST_F(AgentServer, ANoteNeverBreaksTheBudget) {
  json arguments{{"names", {"h.test/long"}}};
  for (int i = 0; i < 100; ++i) arguments["extra" + std::to_string(i)] = i;
  for (budget = 1000; budget <= 1300; budget += 100) {
    EXPECT_THAT(text_of("get_documents", arguments), HasSubstr("item0"));
  }
}

TEST_F(AgentServer, AnUnclearArgumentIsAResultThatTheModelSees) {
  EXPECT_EQ(
      text_of("get_documents", {{"url", "h.test/p1"}}, true)
          .find(R"(The argument "names" is missing or empty. The tool takes ["names","query",)"),
      0U);
  EXPECT_THAT(text_of("search_documents", {{"query", "q"}, {"limit", 1.5}}, true),
              HasSubstr("a whole number from 1 to 20"));
  EXPECT_THAT(text_of("search_documents", {{"query", {"a", "b"}}}, true), HasSubstr("a string"));
  EXPECT_THAT(text_of("answer_query", "how?", true), HasSubstr("a JSON object"));
  const std::string deep = std::string(40'000, '[') + std::string(40'000, ']');
  EXPECT_THAT(text_of("get_documents", {{"names", deep}}, true), HasSubstr("\"names\""));
  const std::string call = R"({"id":1,"method":"tools/call","params":{"name":"answer_query",)";
  EXPECT_EQ(serve(call + R"("arguments":{"query":)" + deep + "}}}").at(0)["result"]["isError"],
            true);
  EXPECT_EQ(rig.requests(), 0U);
}

TEST(StrictServer, RepairsNothing) {
  using namespace mcp_server;
  const ServerSpec server{"", "", {{ToolName::GetDocuments, "", {{Argument::Names, ""}}}}};
  for (const json& arguments : {json{{"names", "a.test"}}, json{{"names", page_names(21)}},
                                json{{"names", {"a.test"}}, {"view", "basic"}}}) {
    std::string reply;
    handle(server, tool_call("get_documents", arguments).dump(), nullptr,
           {.respond = [&reply](const Response& response) { reply = response.json; }});
    EXPECT_THAT(reply, HasSubstr("-32602"));
  }
}

}  // namespace
}  // namespace devknowledge::test
