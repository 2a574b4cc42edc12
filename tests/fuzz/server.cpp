#include "fuzz.hpp"
#include "mcp_server/json.hpp"
#include "mcp_server/page_replies.hpp"

namespace devknowledge::fuzz {

// The first line is a message to the MCP server, and the rest is the page behind every name.
void check(std::string_view input) {
  using namespace mcp_server;
  // One tool takes every argument, so that each is repaired and checked.
  static const ServerSpec server{"fuzzed",
                                 "",
                                 {{ToolName::GetDocuments,
                                   "",
                                   {{Argument::Names, ""},
                                    {Argument::Query, ""},
                                    {Argument::Sources, ""},
                                    {Argument::Limit, ""},
                                    {Argument::Section, ""},
                                    {Argument::Offset, ""},
                                    {Argument::Outline, ""},
                                    {Argument::Language, ""},
                                    {Argument::MaxBytes, ""}}}},
                                 /*serves_models=*/true};
  const std::string_view message = take_line(input);
  int responses = 0;
  Handlers handlers;
  handlers.call = [input](const ToolCall& call, const ToolDone& done) {
    REQUIRE(!call.names.empty() && call.names.size() <= 20 && call.sources.size() <= 20);
    REQUIRE(call.limit.value_or(1) >= 1 && call.limit.value_or(1) <= 20);
    REQUIRE(call.max_bytes.value_or(least_reply_bytes) >= least_reply_bytes);
    const Result<Document> page = Document{.content = std::string(input)};
    const ToolReply reply =
        pages_reply(call, std::vector(call.names.size(), page), least_reply_bytes);
    REQUIRE(reply.text.size() <= least_reply_bytes && is_utf8(reply.text));
    done(reply);
  };
  handlers.respond = [&responses](const Response& response) {
    ++responses;
    REQUIRE(response.json.empty() || Json::accept(response.json));
    REQUIRE(response.json.find('\n') == std::string::npos);
  };
  handle(server, message, nullptr, handlers);
  REQUIRE(responses == 1);
}

}  // namespace devknowledge::fuzz
