#include <atomic>
#include <regex>
#include <thread>

#include "mcp_server/agent_server.hpp"
#include "support/memory_store.hpp"

namespace devknowledge::test {
namespace {

TEST_F(AgentServer, SpeaksEachRevision) {
  for (const char* revision : {"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"}) {
    EXPECT_EQ(reply_to(request("initialize",
                               {{"protocolVersion", revision}}))["result"]["protocolVersion"],
              revision);
  }
  EXPECT_EQ(reply_to(request("ping"))["result"], json::object());
  EXPECT_EQ(reply_to(stateless(request("server/discover")))["result"]["supportedVersions"][0],
            "2026-07-28");
  json list = reply_to(stateless(request("tools/list")))["result"];
  EXPECT_EQ(list["resultType"], "complete");
  EXPECT_EQ(list["cacheScope"], "public");
  EXPECT_EQ(list["tools"][1]["inputSchema"]["required"], json::array({"names"}));
  EXPECT_EQ(reply_to(stateless(request("ping"), "2099-01-01"))["error"]["code"], -32022);
  EXPECT_EQ(reply_to(request("server/discover"))["error"]["code"], -32602);
  EXPECT_THAT(reply_to(json::array(
                  {request("ping"), tool_call("search_documents", {{"query", "widget"}}, 2)})),
              SizeIs(2));
}

TEST_F(AgentServer, GoesOnAfterEveryBadMessage) {
  std::vector<int> codes;
  for (json& reply :
       serve("{oops\n\r\n7\n" + std::string(mcp_server::max_message_bytes + 1, '1') + '\n' +
             request("resources/list").dump() + '\n' + tool_call("nothing", {}).dump() + '\n' +
             request("ping").dump() + "\r\n")) {
    EXPECT_EQ(reply.contains("id"), codes.size() >= 3) << reply;
    codes.push_back(reply.contains("error") ? reply["error"]["code"].get<int>() : 0);
  }
  EXPECT_THAT(codes, ElementsAre(-32700, -32600, -32600, -32601, -32602, 0));
}

TEST_F(AgentServer, FollowingTheRepliesReachesEveryByte) {
  json arguments{{"names", {"https://h.test/long"}}};
  EXPECT_THAT(text_of("get_documents", arguments), HasSubstr("Sections of this page:\n- Part 0\n"));
  for (std::size_t offset = 0; offset < long_page.size();) {
    const std::string text = text_of("get_documents", arguments);
    std::smatch next;
    const bool more = std::regex_search(text, next, std::regex(R"("offset": (\d+))"));
    const std::size_t end = more ? std::stoul(next[1]) : long_page.size();
    ASSERT_THAT(text, HasSubstr(long_page.substr(offset, end - offset)));
    offset = end;
    arguments["offset"] = offset;
  }
}

TEST_F(AgentServer, ChoosesPartsByQuerySectionOrFragment) {
  const auto only_250 = AllOf(HasSubstr("of item250 "), Not(HasSubstr("of item1 ")));
  EXPECT_THAT(
      text_of("get_documents", {{"names", {"h.test/long"}}, {"query", "item250"}, {"offset", 0}}),
      only_250);
  EXPECT_THAT(text_of("get_documents", {{"names", {"h.test/long"}}, {"section", "part 250"}}),
              only_250);
  EXPECT_THAT(text_of("get_documents", {{"names", {"h.test/long#part_250"}}}), only_250);
  EXPECT_THAT(text_of("get_documents", {{"names", {"h.test/long#gone"}}}),
              HasSubstr("No heading matches \"#gone\""));
  EXPECT_THAT(text_of("get_documents", {{"names", {"h.test/long"}}, {"section", "gone"}}, true),
              HasSubstr("- Part 0"));
}

TEST_F(AgentServer, AMissingNameFailsAloneAndSmallPagesComeWhole) {
  EXPECT_THAT(
      text_of("get_documents", {{"names", {"h.test/long", "h.test/none", page_name(1)}}}),
      AllOf(HasSubstr("item0"), HasSubstr("no such page"), HasSubstr(page_text(page_name(1)))));
  EXPECT_THAT(text_of("get_documents", {{"names", {"h.test/none"}}}, true),
              HasSubstr("search_documents"));
}

TEST_F(AgentServer, SaysWhichNamesDidNotFit) {
  budget = 1000;
  EXPECT_THAT(text_of("get_documents", {{"names", page_names(20)}}),
              HasSubstr("Ask again for the last"));
}

TEST_F(AgentServer, AnswersOrSaysWhyItGivesPassages) {
  EXPECT_THAT(text_of("answer_query", {{"query", "item7"}}),
              HasSubstr("Sources:\n- https://h.test/long"));
  rig.options.credentials = Credentials::none();
  EXPECT_THAT(text_of("answer_query", {{"query", "item7"}}),
              AllOf(HasSubstr("there is no API key"), HasSubstr("of item7 ")));

  Rig spent(1, {.quota = QuotaLimits{.answers_per_day = 1}});
  ASSERT_THAT(Client(spent.options).answer("widget"), IsOk());
  rig.options = spent.options;
  EXPECT_THAT(text_of("answer_query", {{"query", "widget"}}),
              AllOf(HasSubstr("answers are spent"), HasSubstr("widget of")));
}

TEST_F(AgentServer, AHungServiceEndsInTimeWithAdvice) {
  rig.service.script(Fault::stall(), 3);
  EXPECT_THAT(text_of("get_documents", {{"names", {page_name(1)}}}, true),
              HasSubstr("Try again in a minute."));
  EXPECT_LT(rig.clock->now(), Instant(50s));
}

TEST_F(AgentServer, AnOutageIsBridgedByACopyThatGivesItsAge) {
  rig.options.store = std::make_shared<MemoryStore>(rig.clock);
  rig.options.cache.serve_stale_for = 720h;
  text_of("get_documents", {{"names", {page_name(1)}}});
  rig.clock->advance(72h);
  rig.service.script(Fault::error(StatusCode::Unavailable), 100);
  EXPECT_THAT(text_of("get_documents", {{"names", {page_name(1)}}}),
              AllOf(HasSubstr("a copy from 3 days ago"), HasSubstr("widget")));
}

TEST_F(AgentServer, ACancelledCallGetsNoReplyAndHoldsUpNoOther) {
  rig.clock->pause();
  rig.service.script(Fault::stall());
  const json cancel{
      {"jsonrpc", "2.0"}, {"method", "notifications/cancelled"}, {"params", {{"requestId", 1}}}};
  const std::vector<json> replies =
      serve(tool_call("get_documents", {{"names", {page_name(1)}}}).dump() + '\n' +
            request("ping", json::object(), 2).dump() + '\n' + cancel.dump());
  ASSERT_THAT(replies, SizeIs(1));
  EXPECT_EQ(replies[0]["id"], 2);
}

TEST_F(AgentServer, AnswersWhatIsLeftSoonAfterItsInputEnds) {
  rig.clock->pause();
  rig.service.script(Fault::stall(), 100);
  closing_wait = 10ms;
  std::string calls;
  for (int id = 0; id < 200; ++id) {
    calls += tool_call("search_documents", {{"query", std::to_string(id)}}, id).dump() + '\n';
  }
  const std::vector<json> replies = serve(calls);
  ASSERT_THAT(replies, SizeIs(200));
  for (const json& reply : replies) EXPECT_THAT(reply.dump(), HasSubstr("input ended"));
}

TEST_F(AgentServer, FetchesNoFurtherAheadThanTheHostReads) {
  rig.options.cache.max_bytes = 0;
  std::string calls;
  for (int id = 0; id < 300; ++id) {
    const std::string name = rig.service.add("h.test/many" + std::to_string(id), "text");
    calls += tool_call("get_documents", {{"names", {name}}}, id).dump() + '\n';
  }
  const Client client(rig.options);
  std::istringstream input(calls);
  std::size_t replies = 0;
  mcp_server::serve_stdio(client, {.closing_wait = 100s}, input, [&](std::string_view line) {
    rig.clock->advance({});
    std::size_t fetched = 0;
    for (const auto& sent : rig.service.requests()) {
      fetched += std::get<DocumentsQuery>(sent.query).names.size();
    }
    EXPECT_LE(fetched, replies + 100);
    EXPECT_THAT(std::string(line), Not(HasSubstr("isError")));
    ++replies;
  });
  EXPECT_EQ(replies, 300U);
}

// Gives the same line again and again, and counts how often.
class RepeatedLine : public std::streambuf {
 public:
  RepeatedLine(std::string line, std::size_t times) : line_(std::move(line)), times_(times) {}
  std::size_t given() const { return given_; }

 private:
  int_type underflow() override {
    if (given_ == times_) return traits_type::eof();
    ++given_;
    setg(line_.data(), line_.data(), line_.data() + line_.size());
    return traits_type::to_int_type(line_.front());
  }

  std::string line_;
  std::size_t times_;
  std::atomic<std::size_t> given_ = 0;
};

TEST_F(AgentServer, ReadsNoFurtherAheadThanItsBacklogHolds) {
  RepeatedLine pings(request("ping").dump() + '\n', 10'000);
  std::istream input(&pings);
  std::size_t replies = 0;
  mcp_server::serve_stdio(Client(rig.options), {}, input, [&](std::string_view /*line*/) {
    while (replies == 0 && pings.given() < 8000) std::this_thread::yield();
    ASSERT_LE(pings.given(), replies + 8200);
    ++replies;
  });
  EXPECT_EQ(replies, 10'000U);
}

TEST(McpOverHttp, ChecksTheOriginTheRevisionAndTheMirroredHeaders) {
  const auto status_of = [](const json& message, const Headers& headers) {
    int status = 0;
    mcp_server::handle({}, message.dump(), &headers,
                       {.respond = [&](const mcp_server::Response& r) { status = r.http_status; }});
    return status;
  };
  const json ping = request("ping");
  EXPECT_EQ(status_of(ping, {{"origin", "http://localhost:80"}}), 200);
  EXPECT_EQ(status_of(ping, {{"origin", "http://localhost.example.test"}}), 403);
  EXPECT_EQ(status_of(ping, {{"mcp-protocol-version", "1999"}}), 400);
  EXPECT_EQ(status_of({{"method", "notifications/initialized"}}, {}), 202);
  const Headers::value_type revision{"mcp-protocol-version", "2026-07-28"};
  EXPECT_EQ(status_of(stateless(ping), {revision, {"mcp-method", "ping"}}), 200);
  EXPECT_EQ(status_of(stateless(ping), {revision, {"mcp-method", "other"}}), 400);
  EXPECT_EQ(status_of(stateless(request("other")), {revision, {"mcp-method", "other"}}), 404);
}

}  // namespace
}  // namespace devknowledge::test
