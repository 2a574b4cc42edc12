#include <gmock/gmock.h>

#include <set>

#include "devknowledge/markdown.hpp"

namespace devknowledge::markdown {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;

const std::string reading =
    "Intro.\n\n## Rows\n\n### Read a row\n\nLike so:\n\n### Go\n\n    if ok {\n      read()\n    "
    "}\n\n"
    "### C\\#\n\n    Read();\n\nThen close it:\n\n```sh\nclose\n```\n";

std::set<std::string> ids_of(const std::string& text, const std::string& url = "") {
  std::set<std::string> ids;
  const std::vector<Chunk> chunks = Page(text).chunks({.url = url}).value();
  for (const Chunk& chunk : chunks) ids.insert(chunk.id);
  EXPECT_EQ(ids.size(), chunks.size());
  return ids;
}

TEST(Chunks, KeepTabsAndSharedTextApartUnderTheirHeadings) {
  const std::vector<Chunk> chunks = Page(reading).chunks({.url = "https://h.test/p#x"}).value();
  ASSERT_EQ(chunks.size(), 5U);
  EXPECT_EQ(chunks[0].url, "https://h.test/p");
  EXPECT_THAT(chunks[0].headings, IsEmpty());
  EXPECT_EQ(chunks[1].text, "## Rows\n\n### Read a row\n\nLike so:\n\n");
  EXPECT_THAT(chunks[3], FieldsAre(::testing::_, "https://h.test/p#read_a_row",
                                   ElementsAre("Rows", "Read a row", "C#"), "csharp",
                                   "### C\\#\n\n    Read();\n\n", reading.find("### C")));
  EXPECT_THAT(chunks[4].headings, ElementsAre("Rows", "Read a row"));
  EXPECT_EQ(chunks[4].language, "");
}

TEST(Chunks, OfOneLanguageKeepTheSharedTextAndTheirIds) {
  const std::vector<Chunk> all = Page(reading).chunks().value();
  const std::vector<Chunk> go = Page(reading).chunks({.language = "golang"}).value();
  ASSERT_EQ(go.size(), 4U);
  EXPECT_EQ(go[2].id, all[2].id);
  EXPECT_EQ(go[3].id, all[4].id);
}

TEST(Chunks, KeepTheirIdsAfterAnEditEvenWithoutHeadings) {
  for (const std::string separator : {"\n\n", "\n", " "}) {
    std::string text;
    for (int i = 0; i < 5000; ++i) text += "Sentence number " + std::to_string(i) + '.' + separator;
    const std::set<std::string> before = ids_of(text);
    text.insert(text.size() / 2, " Some more words. ");
    text.insert(0, "A new start." + separator);
    std::size_t kept = 0;
    for (const std::string& id : ids_of(text)) kept += before.count(id);
    EXPECT_GE(kept, before.size() * 9 / 10);
  }
}

TEST(Chunks, HaveIdsThatDifferForEqualTextAndAreTheSameEverywhere) {
  EXPECT_THAT(ids_of("a"), ElementsAre("af63dc4c8601ec8c"));  // FNV-1a's test vector.
  EXPECT_EQ(ids_of("## A\nx\n## A\nx\n").size(), 2U);
  EXPECT_NE(ids_of("a", "https://h.test/1"), ids_of("a", "https://h.test/2"));
}

TEST(Chunks, KeepABlockWholeAndWithTheLineThatLeadsToIt) {
  const std::string code = "Run:\n\n    " + std::string(40, 'a') + "\n    " + std::string(40, 'b');
  const std::vector<Chunk> chunks = Page("Some words.\n\n" + code).chunks({100}).value();
  ASSERT_EQ(chunks.size(), 2U);
  EXPECT_EQ(chunks[1].text, code);
}

TEST(Chunks, NeedRoomForACharacter) {
  EXPECT_EQ(Page("a").chunks({3}).status().code(), StatusCode::InvalidArgument);
  EXPECT_THAT(Page("").chunks().value(), IsEmpty());
}

TEST(Samples, LoseTheirIndentationAndKnowTheirLanguageAndHeadings) {
  EXPECT_THAT(Page(reading).samples(),
              ElementsAre(FieldsAre("if ok {\n  read()\n}\n", "go",
                                    ElementsAre("Rows", "Read a row", "Go")),
                          FieldsAre("Read();\n", "csharp", ElementsAre("Rows", "Read a row", "C#")),
                          FieldsAre("close\n", "sh", ElementsAre("Rows", "Read a row"))));
  EXPECT_THAT(Page("1.  Step:\r\n\r\n        a\r\n          b\r\n").samples(),
              ElementsAre(FieldsAre("a\n  b\n", "", IsEmpty())));
}

}  // namespace
}  // namespace devknowledge::markdown
