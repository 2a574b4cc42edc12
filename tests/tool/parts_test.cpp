#include "tool_fixture.hpp"

namespace devknowledge::tool {
namespace {

struct ToolParts : Tool {
  ToolParts() {
    service.add("d.test/p", "## One\n\n" + std::string(900, 'x') + "\n\n## Two\n\nA zebra.\n");
  }
};

TEST_F(ToolParts, GetGivesAnOutlineASectionOrWhatMatches) {
  EXPECT_EQ(output({"get", "d.test/p", "--outline"}), "- One\n- Two\n");
  EXPECT_EQ(output({"get", "d.test/p", "--section", "two"}), "## Two\n\nA zebra.\n");
  EXPECT_EQ(output({"get", "d.test/p#two", "--max-bytes", "500"}), "## Two\n\nA zebra.\n");
  const std::string tail = "[... 910 bytes left out at offset 0 ...]\n\n## Two\n\nA zebra.\n";
  EXPECT_EQ(output({"get", "d.test/p", "--query", "zebras", "--max-bytes", "200"}), tail);
  EXPECT_EQ(output({"get", "d.test/p", "--offset", "910"}), tail);
  EXPECT_THAT(output({"get", "d.test/p#two"}), StartsWith("## One"));
}

TEST_F(ToolParts, AWrongSectionIsReportedAndAPartIsNeverSavedAsAPage) {
  EXPECT_THAT(run({"get", "d.test/p", "--section", "#three"}), fails(3, "No heading matches"));
  EXPECT_THAT(run({"get", "d.test/p", "--outline", "--out-dir", folder.file("m")}),
              fails(2, "excludes"));
}

TEST_F(ToolParts, ALinkThatMissesGivesAGuessThatSaysSo) {
  EXPECT_EQ(output({"get", "d.test/p#part-two", "--max-bytes", "500"}),
            "[No heading matches \"#part-two\". This section is a guess.]\n## Two\n\nA zebra.\n");
  EXPECT_THAT(run({"get", "d.test/p", "--section", "#part-two"}), fails(3, "likeliest: #two"));
}

TEST_F(ToolParts, GetGivesOneLanguageSamplesOrChunks) {
  service.add({.name = "d.test/s",
               .content = "## Run\n\n### Go\n\n    go()\n\n### PHP\n\n    php()\n",
               .title = "T"});
  EXPECT_EQ(output({"get", "d.test/s", "--language", "golang"}),
            "## Run\n\n### Go\n\n    go()\n\n[Tabs left out: PHP]\n");
  EXPECT_EQ(output({"get", "d.test/s", "--samples", "--language", "php"}),
            "==> T > Run > PHP | https://d.test/s <==\nphp()\n");
  EXPECT_THAT(output({"get", "d.test/s", "--chunks", "-f", "jsonl"}),
              HasSubstr(R"x(","url":"https://d.test/s#run","title":"T","headings":["Run","Go"],)x"
                        R"x("language":"go","text":"### Go)x"));
  EXPECT_THAT(output({"get", "--from", "-", "--chunks", "-f", "json"}, "d.test/s\nd.test/p\n"),
              AllOf(StartsWith("{\"chunks\":[\n{\"id\":"), HasSubstr("php()"), HasSubstr("zebra")));
  EXPECT_THAT(run({"get", "d.test/s", "--chunks", "--query", "go"}), fails(2, "excludes"));
}

TEST_F(ToolParts, McpGivesGooglesShapesAsJson) {
  const std::string call =
      R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":)"
      R"({"name":"get_documents","arguments":{"names":["documents/d.test/p"]}}})";
  EXPECT_THAT(output({"mcp", "--format", "json"}, call),
              HasSubstr(R"("structuredContent":{"documents":[)"));
  EXPECT_THAT(run({"mcp", "--format", "json", "--max-bytes", "2000"}), fails(2, "whole pages"));
}

TEST_F(ToolParts, ContextPrintsPassagesUnderTheirUrls) {
  EXPECT_THAT(output({"context", "zebra", "--max-bytes", "300"}),
              AllOf(HasSubstr("https://d.test/p <=="), HasSubstr("A zebra.")));
  EXPECT_THAT(output({"context", "brew", "--source", "b.test", "-f", "json"}),
              AllOf(StartsWith("{\"passages\":["), HasSubstr("coffee"), Not(HasSubstr("tea"))));
}

TEST_F(ToolParts, McpServersShareTheDefaultStore) {
  const std::string call = R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":)"
                           R"({"name":"get_documents","arguments":{"names":["a.test/tea"]}}})";
  EXPECT_THAT(output({"mcp"}, call), HasSubstr("Brew tea gently."));
  EXPECT_THAT(output({"mcp"}, call), HasSubstr("Brew tea gently."));
  EXPECT_EQ(service.requests().size(), DEVKNOWLEDGE_TOOL_SQLITE ? 1U : 2U);
}

}  // namespace
}  // namespace devknowledge::tool
