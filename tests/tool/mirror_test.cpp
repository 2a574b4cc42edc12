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
      if (entry.is_regular_file()) texts.insert(file_text(entry.path()));
    }
    return texts;
  }
};

TEST_F(Mirror, SavesEachPageAtItsPathAndSkipsItNextTime) {
  EXPECT_THAT(run(mirror(), "a.test/tea\n"),
              ::testing::FieldsAre(0, "", StartsWith("Saved 1 page ")));
  service.add("a.test/tea", "New.");
  EXPECT_THAT(run(mirror(), "a.test/tea\n").err, HasSubstr("Skipped 1"));
  EXPECT_EQ(saved("a.test/tea.md"), "# Tea\n\nBrew tea gently. Wait.\n");
  EXPECT_EQ(service.requests().size(), 1U);
  output(mirror({"--refresh"}), "a.test/tea\n");
  EXPECT_EQ(saved("a.test/tea.md"), "New.");
  output(mirror({"-f", "json", "--fields", "content"}), "a.test/tea\n");
  EXPECT_EQ(saved("a.test/tea.json"), "{\"content\":\"New.\"}\n");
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
  EXPECT_THAT(run(mirror(), list).err, StartsWith("Saved 0 pages"));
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
  ToolProcess first(mirror({"--quota", "2"}), list);
  ASSERT_TRUE(eventually([this] { return !saved("c.test/39.md").empty(); }));
  EXPECT_THAT(first.stop(SIGINT), fails(-SIGINT, "20 not saved"));
  service.clear_requests();
  output(mirror(), list);
  ASSERT_EQ(service.requests().size(), 1U);
  EXPECT_EQ(std::get<DocumentsQuery>(service.requests()[0].query).names.at(0),
            "documents/c.test/40");
  EXPECT_EQ(all_files().size(), 60U);
}

}  // namespace
}  // namespace devknowledge::tool
