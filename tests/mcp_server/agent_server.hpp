#pragma once

#include <nlohmann/json.hpp>
#include <sstream>

#include "mcp_server/protocol.hpp"
#include "mcp_server/stdio_server.hpp"
#include "support/rig.hpp"

namespace devknowledge::test {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::Not;
using ::testing::StartsWith;

inline json request(const std::string& method, json params = json::object(), int id = 1) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", std::move(params)}};
}

inline json tool_call(const std::string& tool, json arguments, int id = 1) {
  return request("tools/call", {{"name", tool}, {"arguments", std::move(arguments)}}, id);
}

inline json stateless(json message, const std::string& revision = "2026-07-28") {
  message["params"]["_meta"] = {{"io.modelcontextprotocol/protocolVersion", revision},
                                {"io.modelcontextprotocol/clientCapabilities", json::object()}};
  return message;
}

struct AgentServer : ::testing::Test {
  AgentServer() {
    for (int i = 0; i < 300; ++i) {
      const std::string number = std::to_string(i);
      long_page += "## Part " + number + "\n\n";
      long_page += "It tells of item" + number + " at length, é.\n\n";
    }
    rig.service.add({.name = "h.test/long", .content = long_page, .title = "Long"});
  }

  std::vector<json> serve(const std::string& lines) const {
    std::istringstream input(lines);
    std::vector<json> replies;
    const mcp_server::ServerOptions options{call_options, budget, closing_wait, replies_as};
    mcp_server::serve_stdio(Client(rig.options), options, input, [&](std::string_view line) {
      EXPECT_EQ(line.find('\n'), line.size() - 1);
      replies.push_back(json::parse(line));
    });
    return replies;
  }

  json reply_to(const json& message) const { return serve(message.dump()).at(0); }

  std::string text_of(const std::string& tool, json arguments, bool is_error = false) const {
    const json result = reply_to(tool_call(tool, std::move(arguments))).at("result");
    EXPECT_EQ(result.value("isError", false), is_error) << result;
    std::string text = result.at("content").at(0).at("text");
    EXPECT_LE(text.size(), budget);
    return text;
  }

  Rig rig{20, {.quota = std::nullopt}};
  std::string long_page;
  std::size_t budget = 3000;
  CallOptions call_options;
  Duration closing_wait = 100s;
  mcp_server::Replies replies_as = mcp_server::Replies::ForAgents;
};

}  // namespace devknowledge::test
