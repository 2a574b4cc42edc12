#include <gmock/gmock.h>

#include "devknowledge/devknowledge.hpp"
#include "devknowledge/testing/fake_service.hpp"
#include "support/environment.hpp"

namespace devknowledge::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class CorpusFiles : public ::testing::Test {
 protected:
  Document loaded(const std::string& file_text, const std::string& name = "a.test/page") {
    folder.write("a.test/page.md", file_text);
    EXPECT_EQ(service.load(folder.path()).value(), 1U);
    return Client(service.client_options()).get(name).value();
  }

  test::TempFolder folder;
  FakeService service{{.built_in_corpus = false}};
};

TEST_F(CorpusFiles, PathsBecomeNamesAndOtherFilesAreLeftOut) {
  for (const char* file : {"a.test/x/y.z.md", "a.test/x.MD", "b.test.md", "a.test/logo.png",
                           ".git/notes.md", "a.test/._x.md"}) {
    folder.write(file, "text");
  }
  EXPECT_EQ(service.load(folder.path() + '/').value(), 3U);
  EXPECT_THAT(service.names(),
              ElementsAre("documents/a.test/x", "documents/a.test/x/y.z", "documents/b.test"));
}

TEST_F(CorpusFiles, LineEndsAndABomMakeNoDifference) {
  const Document clean = loaded("---\ntitle: T\n---\n# Head\n\nText\n");
  EXPECT_EQ(clean.content, "# Head\n\nText\n");
  EXPECT_EQ(loaded("\xef\xbb\xbf---\r\ntitle: T \r\n--- \r\n# Head\r\n\r\nText\r\n"), clean);
  EXPECT_EQ(loaded("---\rtitle: T\r---\r# Head\r\rText\r"), clean);
}

TEST_F(CorpusFiles, FrontMatterSetsTheFields) {
  const Document page = loaded(
      "---\nname: \"documents/b.test/a:b\"\ntitle: \"\\\"x\\\": \\u00e9\"\ndescription: 'it''s'\n"
      "update_time: 2026-01-02T03:04:05Z\nlayout: wide\n---\n---\ntitle: inner\n---\n",
      "b.test/a:b");
  EXPECT_EQ(page.title, "\"x\": é");
  EXPECT_EQ(page.description, "it's");
  EXPECT_EQ(page.update_time, parse_timestamp("2026-01-02T03:04:05Z"));
  EXPECT_EQ(page.content, "---\ntitle: inner\n---\n");
}

TEST_F(CorpusFiles, FrontMatterOfOtherToolsIsUnderstood) {
  const Document page =
      loaded("---\nname: My page\nmenu:\n  title: no\ndescription: >-\n  Two\n  lines\n---\n# T");
  EXPECT_EQ(page.description, "Two lines");
  EXPECT_EQ(page.title, "T");
}

TEST_F(CorpusFiles, RulesAreNotFrontMatter) {
  for (const char* text : {"---\nNote: read this\n---\n", "---\ntitle: never closed\n", ""}) {
    EXPECT_EQ(loaded(text).content, text);
  }
}

TEST_F(CorpusFiles, ReadsJsonLines) {
  const std::string path = folder.write("pages.jsonl",
                                        "\xef\xbb\xbf{\"name\":\"documents/a.test/1\"}\r\n\r\n"
                                        " {\"uri\":\"https://a.test/2\",\"content\":\"x\"}");
  EXPECT_EQ(service.load(path).value(), 2U);
  EXPECT_THAT(service.names(), ElementsAre("documents/a.test/1", "documents/a.test/2"));
}

TEST_F(CorpusFiles, AnErrorNamesItsPlaceAndAddsNothing) {
  const auto error = [this](const std::string& path) {
    return service.load(path).status().message();
  };
  EXPECT_THAT(error(folder.file("absent")), HasSubstr("absent: No such file"));
  EXPECT_THAT(error(folder.write("a.jsonl", "{\"name\":\"a.test/1\"}\n{\"title\":\"x\"}\n")),
              HasSubstr("a.jsonl:2: The document name is empty"));
  folder.write("a.test/a.md", "fine");
  folder.write("a.test/b.md", "caf\xe9");
  EXPECT_THAT(error(folder.path()), HasSubstr("b.md: The file is not UTF-8"));
  folder.write("a.test/b.md", "---\nupdateTime: yesterday\n---\n");
  EXPECT_THAT(error(folder.path()), HasSubstr("\"updateTime\". Write it as"));
  EXPECT_THAT(error(folder.write("a.json", "[\n{}\n]")), HasSubstr("one JSON object"));
  EXPECT_TRUE(service.names().empty());
}

}  // namespace
}  // namespace devknowledge::testing
