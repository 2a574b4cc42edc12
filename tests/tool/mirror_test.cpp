#include <set>

#include "tool/tool_fixture.hpp"

namespace devknowledge::tool {
namespace {

namespace fs = std::filesystem;

class Mirror : public Tool {
 protected:
  Words mirror(const Words& more = {}) const {
    Words words{"get", "--from", "-", "--out-dir", folder.file("out/mirror"), "--store", "none"};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }
  std::string saved(const std::string& path) const {
    return file_text(folder.file("out/mirror/" + path));
  }
  // The contents of every file in the test's folder, wherever it is.
  std::multiset<std::string> all_files() const {
    std::multiset<std::string> texts;
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) {
      if (entry.is_regular_file() && entry.path().extension() == ".md")
        texts.insert(file_text(entry.path()));
    }
    return texts;
  }
};

TEST_F(Mirror, ARerunChecksEachPageWhateverTheCacheHolds) {
  const Words words{"get", "a.test/tea", "--out-dir", folder.file("out/mirror"), "--report"};
  EXPECT_THAT(run(words),
              ::testing::FieldsAre(0, StartsWith(R"({"added":["documents/a.test/tea"])"),
                                   HasSubstr("1 added, 0 changed")));
  EXPECT_EQ(saved("a.test/tea.md"), "# Tea\n\nBrew tea gently. Wait.\n");
  service.add("a.test/tea", "New.");
  EXPECT_THAT(run(words).err, HasSubstr("1 changed"));
  EXPECT_EQ(saved("a.test/tea.md"), "New.");
  output(mirror({"-f", "json", "--fields", "content"}), "a.test/tea\n");
  EXPECT_EQ(saved("a.test/tea.json"), "{\"content\":\"New.\"}\n");
}

TEST_F(Mirror, FollowsLinksAndPrunes) {
  service.add("a.test/d", "[x](/d/x) [y](/d/y) [dead](/d/dead) [out](/tea)");
  service.add("a.test/d/x", "X");
  service.add("a.test/d/y", "Y");
  const Words words = mirror({"--follow", "a.test/d/", "--prune"});
  EXPECT_THAT(run(words, "a.test/d\n"),
              fails(0, "3 added, 0 changed, 0 unchanged, 0 gone, 0 failed; 1 dead link."));
  service.remove("a.test/d/x");
  EXPECT_THAT(run(words, "a.test/d\n"), fails(0, "Gone, and removed: https://a.test/d/x"));
  EXPECT_THAT(run({"get", "a.test/d", "--prune"}), fails(2, "--out-dir"));
}

TEST_F(Mirror, AnEmptyFileIsNotTakenAsFinished) {
  folder.write("out/mirror/a.test/tea.md", "");
  output(mirror(), "a.test/tea\n");
  EXPECT_THAT(saved("a.test/tea.md"), HasSubstr("Tea"));
}

TEST_F(Mirror, AwkwardNamesStayInsideAndApart) {
  std::string list;
  std::multiset<std::string> names;
  for (const std::string& path : Words{"h",
                                       "h/a",
                                       "h/A",
                                       "h/a.md",
                                       "h/a.md/b",
                                       "h/a/b",
                                       "h//a",
                                       "h/a/",
                                       "h/%/a",
                                       "h/./a",
                                       "h/../a",
                                       "../../a",
                                       "/a",
                                       "h/%2E/a",
                                       "h/a:b",
                                       "h/a%3Ab",
                                       "h/..\\a",
                                       "h/.devknowledge-1",
                                       "h/" + std::string(480, 'x'),
                                       "h/" + std::string(481, 'x'),
                                       "h/" + std::string(400, ':')}) {
    list += service.add("documents/" + path, path) + '\n';
    names.insert(path);
  }
  output(mirror(), list);
  EXPECT_EQ(all_files(), names);
  EXPECT_EQ(saved("%2E./%2E./a.md"), "../../a");
  EXPECT_THAT(run(mirror(), list).err, HasSubstr("21 unchanged"));
}

TEST_F(Mirror, DoesNotFollowALinkOutOfTheFolder) {
  fs::create_directories(folder.file("out/mirror"));
  fs::create_directories(folder.file("elsewhere"));
  fs::create_directory_symlink(folder.file("elsewhere"), folder.file("out/mirror/a.test"));
  EXPECT_THAT(run(mirror(), "a.test/tea\nb.test/coffee\n"), fails(1, "symbolic link"));
  EXPECT_TRUE(fs::is_empty(folder.file("elsewhere")));
  EXPECT_THAT(saved("b.test/coffee.md"), HasSubstr("Coffee"));
}

TEST_F(Mirror, AFolderThatCannotBeMadeSpendsNoQuota) {
  folder.write("out", "a file");
  EXPECT_THAT(run(mirror(), "a.test/tea\n"), fails(1, "Cannot write"));
  EXPECT_TRUE(service.requests().empty());
}

TEST_F(Mirror, TheEmulatorReadsBackAnyFrontMatter) {
  const std::string name = service.add({.name = "a.test/c:d",
                                        .content = "---\ntitle: inner\n---\r\n",
                                        .description = "- no: #yes",
                                        .title = "\"a\": \\ 'b'\n---\n\x7f\xc2\x85\u2028é"});
  output(mirror({"--frontmatter"}), name);
  EXPECT_THAT(saved("a.test/c%3Ad.md"),
              HasSubstr(R"(title: "\"a\": \\ 'b'\u000a---\u000a\u007f\u0085\u2028é")"));
  const testing::FakeService copy;
  ASSERT_EQ(copy.load(folder.file("out/mirror")).value(), 1U);
  const auto page_of = [&name](const testing::FakeService& source) {
    return source.serve(DocumentsQuery{{name}}, {{"x-goog-api-key", "test-key"}}).reply.value();
  };
  EXPECT_EQ(page_of(copy), page_of(service));
}

TEST_F(Mirror, CtrlCStopsAWaitAndARerunFetchesOnlyTheRest) {
  const std::string list = add_pages(60);
  ToolProcess first(mirror({"--quota", "2", "--refresh"}), list);
  ASSERT_TRUE(eventually([this] { return fs::exists(folder.file("out/mirror/c.test/44.md")); }));
  constexpr int windows_code = 0x3a;  // The low byte of STATUS_CONTROL_C_EXIT.
  EXPECT_THAT(first.stop(SIGINT),
              fails(windows_tool() != nullptr ? windows_code : -SIGINT, "20 not checked"));
  service.clear_requests();
  output(mirror({"--refresh"}), list);
  EXPECT_EQ(service.requests().size(), 1U);
  EXPECT_EQ(all_files().size(), 60U);
}

// F56
TEST_F(Mirror, ASecondRunWaitsAndAKilledRunLeavesNoLock) {
  const std::string list = add_pages(60);
  ToolProcess first(mirror({"--quota", "2", "--refresh"}), list);
  ASSERT_TRUE(eventually([this] { return fs::exists(folder.file("out/mirror/c.test/44.md")); }));
  const std::string notes = folder.write("notes", "");
  ToolProcess second(mirror(), "a.test/tea\n", {}, notes);
  ASSERT_TRUE(eventually([&] { return file_text(notes).starts_with("Waiting for another run"); }));
  EXPECT_THAT(
      run({"search", "brew", "--full", "--timeout", "1", "--out-dir", folder.file("out/mirror")})
          .err,
      HasSubstr("Another run is still updating"));
  EXPECT_EQ(saved("a.test/tea.md"), "");
  first.stop(SIGKILL);
  EXPECT_EQ(second.wait().code, 0);
  EXPECT_THAT(saved("a.test/tea.md"), HasSubstr("Tea"));
}

TEST_F(Mirror, PagesSavedByASearchKeepTheirTitles) {
  output({"search", "tea", "--full", "--out-dir", folder.file("out/mirror")});
  EXPECT_THAT(saved(".devknowledge/names"), HasSubstr("page a.test/tea\t{\"title\":\"Tea\""));
}

TEST_F(Mirror, EveryCommandThatReadsWorksOnItWithoutTheServiceOrTheStore) {
  output(mirror(), "a.test/tea\nb.test/coffee\n");
  service.clear_requests();
  key.set("${broken}");
  const auto on_mirror = [this](Words words) {
    words.insert(words.end(), {"--mirror", folder.file("out/mirror")});
    return words;
  };
  EXPECT_THAT(output(on_mirror({"search", "gently"})), HasSubstr("https://a.test/tea"));
  EXPECT_THAT(output(on_mirror({"search", "brew", "--source", "b.test", "--offline", "--full"})),
              AllOf(HasSubstr("coffee hot"), Not(HasSubstr("tea"))));
  EXPECT_EQ(output(on_mirror({"get", "a.test/tea", "--section", "Tea"})), saved("a.test/tea.md"));
  EXPECT_THAT(output(on_mirror({"context", "hot"})), HasSubstr("==> Coffee | "));
  EXPECT_THAT(output(on_mirror({"answer", "How hot?"})), HasSubstr("Brew coffee hot."));
  EXPECT_THAT(run(on_mirror({"get", "a.test/milk"})), fails(3, "is not in this mirror"));
  EXPECT_THAT(
      output(on_mirror({"mcp"}),
             R"({"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get_documents",)"
             R"("arguments":{"names":["a.test/tea","a.test/milk"]}}})"),
      AllOf(HasSubstr("gently"), HasSubstr("not in this mirror"), Not(HasSubstr("no such page"))));
  EXPECT_TRUE(service.requests().empty());
  EXPECT_FALSE(fs::exists(folder.file("cache")));
}

TEST_F(Mirror, TheVariableChoosesItButNeverStandsInForAnUpdate) {
  output(mirror(), "a.test/tea\n");
  service.add("a.test/tea", "New.");
  test::ScopedVariable variable("DEVKNOWLEDGE_MIRROR", folder.file("out/mirror") + '/');
  EXPECT_THAT(output({"get", "a.test/tea"}), HasSubstr("gently"));
  EXPECT_THAT(run(mirror(), "a.test/tea\n"), fails(2, "Add --mirror none"));
  EXPECT_THAT(run(mirror({"--mirror", "none"}), "a.test/tea\n"), fails(0, "1 changed"));
  EXPECT_THAT(run({"get", "a.test/tea", "--out-dir", folder.file("copy")}), fails(0, "1 added"));
  variable.set(folder.file("absent"));
  EXPECT_THAT(run({"search", "tea"}), fails(2, "There is no folder"));
  variable.set("${MIRROR}");
  EXPECT_THAT(run({"search", "tea"}), fails(2, "DEVKNOWLEDGE_MIRROR"));
}

TEST_F(Mirror, ASearchWithoutTheNetworkPointsToIt) {
  EXPECT_THAT(run({"search", "tea", "--offline"}), fails(6, "--mirror DIR"));
  EXPECT_THAT(run({"get", "a.test/tea", "--endpoint", "http://127.0.0.1:1", "--store", "none",
                   "--timeout", "1"})
                  .err,
              AllOf(HasSubstr("--mirror DIR"), Not(HasSubstr("--offline"))));
}

TEST_F(Mirror, PathsAndNamesMayBeUnicodeOrThoseOfDevices) {
  const std::string list =
      folder.write("список.txt", service.add("a.test/日本", "é\r\n\x1a") + '\n' +
                                     service.add("a.test/aux/nul.", "x"));
  const Words words{"get",     "--from",           list, "--out-dir", folder.file("μ"),
                    "--store", folder.file("ß.db")};
  EXPECT_THAT(run(words), fails(0, "2 added"));
  EXPECT_THAT(run(words), fails(0, "2 unchanged"));
  EXPECT_EQ(file_text(folder.file("μ/a.test/日本.md")), "é\r\n\x1a");
  EXPECT_EQ(output({"get", "a.test/日本"}), "é\r\n\x1a");
  EXPECT_TRUE(fs::exists(folder.file("ß.db")));
}

TEST_F(Mirror, ASearchSpendsNoQuotaOnAFolderThatCannotBeWritten) {
  const std::string blocked = folder.write("file", "") + "/below";
  EXPECT_THAT(run({"search", "brew", "--full", "--out-dir", blocked}), fails(1, "Cannot write"));
  EXPECT_TRUE(service.requests().empty());
}

}  // namespace
}  // namespace devknowledge::tool
