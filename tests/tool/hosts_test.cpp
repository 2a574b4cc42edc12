// The tool as an MCP host starts it.
#include <deque>
#include <map>
#include <nlohmann/json.hpp>
#include <regex>

#include "support/loopback.hpp"
#include "tool/tool_fixture.hpp"
#include "tool/variables.hpp"

namespace devknowledge::tool {
namespace {

using nlohmann::json;

constexpr const char* get_tea =
    R"({"jsonrpc":"2.0","id":1,"method":"tools/call",)"
    R"("params":{"name":"get_documents","arguments":{"names":["a.test/tea"]}}})";

// The manual's TOML is one table whose values are JSON too.
json toml_as_json(const std::string& text) {
  const std::string table =
      std::regex_replace(text, std::regex(R"(\[(\w+)\.(\w+)\]\n(\w+) =)"), R"({"$1":{"$2":{"$3":)");
  return json::parse(std::regex_replace(table, std::regex(R"(\n(\w+) =)"), R"(,"$1":)") + "}}}");
}

// The server's settings in the first block after the host's name.
json settings_for(const std::string& host) {
  const std::string page = file_text(DEVKNOWLEDGE_AGENTS_PAGE);
  const std::size_t fence = page.find("```", page.find('\n' + host + " (`"));
  const std::size_t start = page.find('\n', fence) + 1;
  const std::string block = page.substr(start, page.find("```", start) - start);
  const bool is_toml = page.substr(fence).starts_with("```toml");
  return (is_toml ? toml_as_json(block) : json::parse(block)).front().at("developerknowledge");
}

TEST_F(Tool, EachHostsSettingsInTheManualStartTheServer) {
  for (const char* host : {"Claude Code", "VS Code", "Gemini CLI", "Codex"}) {
    const json settings = settings_for(host);
    EXPECT_EQ(settings.at("command"), "devknowledge");
    EXPECT_THAT(output(settings.at("args").get<Words>(), get_tea), HasSubstr("Brew tea")) << host;
  }
}

TEST(HostSettings, PassEveryVariableThatTheHostWouldHoldBack) {
  EXPECT_THAT(settings_for("Codex").at("env_vars").get<Words>(),
              ::testing::UnorderedElementsAreArray(host_variables));
  // Gemini CLI goes by words in the name, and by a password in a URL.
  const std::regex held_back("KEY|CREDENTIAL|CERT|TOKEN|SECRET|AUTH|STORE|(https|all)_proxy",
                             std::regex::icase);
  const json passed = settings_for("Gemini CLI").at("env");
  for (const std::string name : host_variables) {
    if (!std::regex_search(name, held_back)) continue;
    EXPECT_EQ(passed.value(name, ""), '$' + name);
  }
}

TEST_F(Tool, TheServerTakesAVariablesOwnPlaceholderForNotSet) {
  const std::vector<std::pair<std::string, std::string>> forms{
      {"$", ""}, {"${", "}"}, {"${env:", "}"}, {"%", "%"}};
  for (const auto& [opening, closing] : forms) {
    std::deque<test::ScopedVariable> variables;
    for (const char* name : host_variables) {
      variables.emplace_back(name, std::string(opening).append(name).append(closing));
    }
    const Finished got = run({"mcp", "--endpoint", server.url(), "--store", "none"}, get_tea);
    ASSERT_THAT(got, ::testing::FieldsAre(0, HasSubstr("Brew tea"),
                                          HasSubstr("not set: DEVELOPERKNOWLEDGE_API_KEY, ")));
    EXPECT_THAT(service.requests().back().headers,
                Not(::testing::Contains(::testing::Key("x-goog-api-key"))));
  }
}

TEST_F(Tool, AnyOtherPlaceholderIsAnErrorThatNamesItsVariable) {
  const std::map<std::string, std::string> values{
      {"DEVELOPERKNOWLEDGE_API_KEY", "${input:key}"},
      {"DEVKNOWLEDGE_STORE", "redis://:${PW}@127.0.0.1:1"},
      {"SSL_CERT_FILE", "${workspaceFolder}/ca.pem"},
      {"https_proxy", "$PROXY"}};
  for (const auto& [name, value] : values) {
    const test::ScopedVariable variable(name, value);
    EXPECT_THAT(
        run({"mcp"}, get_tea),
        ::testing::FieldsAre(::testing::Gt(0), "", HasSubstr(name + " holds a placeholder")));
  }
  EXPECT_TRUE(service.requests().empty());
}

TEST_F(Tool, TheServerEndsWithItsInputThoughTheServiceHangs) {
  service.script(Fault::stall(), 10);
  EXPECT_THAT(output({"mcp"}, get_tea), HasSubstr("input ended"));
}

#if DEVKNOWLEDGE_TOOL_REDIS
TEST_F(Tool, TheServerStartsWhileRedisIsDown) {
  const test::LoopbackPort closed;
  store.set("redis://" + closed.host());
  EXPECT_THAT(run({"mcp"}, get_tea),
              ::testing::FieldsAre(0, HasSubstr("Brew tea"), HasSubstr("when it returns")));
  store.set("redis://" + closed.host() + "/x");
  EXPECT_THAT(run({"mcp"}, get_tea), fails(2, "A Redis URL is"));
}
#endif

}  // namespace
}  // namespace devknowledge::tool
