#include <gmock/gmock.h>

#include "devknowledge/markdown.hpp"

namespace devknowledge::markdown {
namespace {

using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

std::string tab(const std::string& heading, const std::string& code = "code()") {
  return heading + "\n\n    " + code + "\n\n";
}

const std::string two_samples = "## Read\n\nLike so:\n\n" + tab("### C++", "cpp()") +
                                tab("### C\\#", "csharp()") + tab("### Go", "golang()") +
                                tab("### Node.js", "node()") + "Shared.\n\n## Write\n\n" +
                                tab("### Java", "java()") + tab("### Ruby", "ruby()");

std::string in_language(const std::string& text, const std::string& language) {
  return Page(text).excerpt({.language = language}).value().text;
}

TEST(Tabs, WithFreeFormLabelsAreToldByTheirCompany) {
  const Page page("## Get\n\n### Objects\n\nText.\n\n" + tab("### Web version 9") +
                  tab("##### Swift") + "##### Java  \nAndroid\n\n    code()\n\n" + tab("### Dart") +
                  tab("### Zig") + tab("##### Go") + tab("##### Unity") + "### Next\n\nText.\n");
  EXPECT_EQ(page.outline(),
            "- Get\n  - Objects\n    - Web version 9\n    - Swift\n    - Java Android\n    - Dart\n"
            "    - Zig\n    - Go\n    - Unity\n  - Next\n");
  EXPECT_EQ(page.find("Objects > golang").value().title, "Go");
  EXPECT_EQ(page.find("Objects > Java").value().title, "Java Android");
}

TEST(Tabs, DoNotSwallowTheHeadingsBesideThem) {
  const std::string sample = tab("### Go") + tab("### Java");
  const Page page("## A\n\n" + sample + "### SUM\n\nSyntax:\n\n    sum(x)\n\n" + sample +
                  "### Python UDFs\n\n    f()\n\nFor example:\n\n" + sample +
                  "### Enable the API\n\n    on()\n\n" + sample + "#### Details\n\nText.\n");
  EXPECT_EQ(page.outline(unlimited, OutlineTabs::InOneLine),
            "- A\n  - SUM\n  - Python UDFs\n  - Enable the API\n    - Details\n"
            "Tabs of samples: Go, Java\n");
}

TEST(Tabs, MayHoldOtherTabsAndHeadings) {
  const Page page("## A\n\n### Console\n\n#### By hand\n\nClick.\n\n" + tab("### gcloud") +
                  "### Client libraries\n\n" + tab("### Go") + tab("### Java"));
  EXPECT_EQ(
      page.outline(),
      "- A\n  - Console\n    - By hand\n  - gcloud\n  - Client libraries\n    - Go\n    - Java\n");
  EXPECT_EQ(page.excerpt({.language = "go"})->text, "## A\n\n### Client libraries\n\n" +
                                                        tab("### Go") +
                                                        "[Tabs left out: Console, gcloud, Java]\n");
}

TEST(Tabs, StayOneSampleAcrossTheHeadingsThatATabLeadsOnTo) {
  const Page page("## A\n\n### gcloud\n\nRun one of these:\n\n" + tab("#### Linux") +
                  "### Client libraries\n\nUse any.\n\n" + tab("### Go") + tab("### Java"));
  EXPECT_EQ(page.outline(),
            "- A\n  - gcloud\n    - Linux\n  - Client libraries\n  - Go\n  - Java\n");
}

TEST(Tabs, ThatAreWrittenTwiceOverAreOne) {
  const Page page("## A\n\n### Go\n\n" + tab("### Go") + "### PHP\n\n" + tab("### PHP"));
  EXPECT_EQ(page.excerpt({.section = "A > Go"}).value().text, "### Go\n\n" + tab("### Go"));
}

TEST(Tabs, WithTheSamePathAreOfferedByTheirFragments) {
  const Page page("## A\n\n" + tab("### Go") + tab("### PHP") + tab("### Go", "second()"));
  EXPECT_THAT(page.find("A > Go").status().message(),
              AllOf(HasSubstr("\"#go\""), HasSubstr("\"#go_1\"")));
  EXPECT_THAT(page.excerpt({.section = "#go_1"}).value().text, HasSubstr("second()"));
}

TEST(OneLanguage, KeepsItsTabTheSharedTextAndSamplesWithoutIt) {
  EXPECT_EQ(in_language(two_samples, "Go"),
            "## Read\n\nLike so:\n\n" + tab("### Go", "golang()") + "Shared.\n\n## Write\n\n" +
                tab("### Java", "java()") + tab("### Ruby", "ruby()") +
                "[Tabs left out: C++, C#, Node.js]\n");
  EXPECT_EQ(in_language(two_samples, "cobol"), two_samples);
  EXPECT_EQ(Page(two_samples).excerpt({.section = "Read > C++", .language = "go"})->text,
            tab("### C++", "cpp()"));
}

TEST(OneLanguage, HasTheUsualSpellings) {
  for (const auto& [name, code] : {std::pair{"golang", "golang()"},
                                   {"cpp", "cpp()"},
                                   {"c++", "cpp()"},
                                   {"csharp", "csharp()"},
                                   {"C#", "csharp()"},
                                   {"node", "node()"},
                                   {"Node.js", "node()"},
                                   {"JS", "node()"}}) {
    const std::vector<Sample> samples = Page(two_samples).samples(name);
    ASSERT_EQ(samples.size(), 3U) << name;
    EXPECT_EQ(samples[0].code, code + std::string("\n"));
  }
}

TEST(OneLanguage, NeverDropsWhatMayBelongToTheSection) {
  const std::string go = "## A\n\n" + tab("### Go");
  const std::string shared = "Then run it:\n\n    run\n\n";
  for (const std::string& last : {tab("### Ruby"), std::string("### Ruby\n\nNot supported.\n\n")}) {
    EXPECT_EQ(in_language((go + last).append(shared), "go"),
              go + shared + "[Tabs left out: Ruby]\n");
  }
  const std::string after_each = tab("### Ruby") + tab("### Example output", "42");
  EXPECT_THAT(in_language(go + after_each + go + after_each, "go"), HasSubstr("42"));
  // A second sample may start with a label that the first did not have.
  EXPECT_THAT(in_language(go + tab("### Ruby") + "Shared.\n\n" + tab("### C++") + tab("### Go") +
                              tab("### Ruby"),
                          "go"),
              HasSubstr("Shared."));
}

TEST(OneLanguage, MayBeNamedInTheQuery) {
  const Page page(two_samples);
  for (const char* query : {"read in go", "Go read", "golang reads", "read with the Go client"}) {
    EXPECT_THAT(page.excerpt({.query = query})->text, EndsWith("C++, C#, Node.js]\n")) << query;
  }
  EXPECT_THAT(page.excerpt({.query = "read C#"})->text, EndsWith("C++, Go, Node.js]\n"));
  EXPECT_THAT(page.excerpt({.query = "Go or C++?"})->text, EndsWith("out: C#, Node.js]\n"));
  for (const char* query : {"Go to the console", "where do reads go to", "add a node"}) {
    EXPECT_EQ(page.excerpt({.query = query})->text, two_samples) << query;
  }
}

TEST(OneLanguage, CanBeReadInParts) {
  std::string text;
  for (int i = 0; i < 20; ++i) text += two_samples;
  const Page page(text);
  std::string all;
  for (std::optional<std::size_t> offset = 0; offset;) {
    const Excerpt part =
        page.excerpt({.max_bytes = 400, .offset = offset, .language = "go"}).value();
    ASSERT_LE(part.text.size(), 400U);
    all += part.text;
    offset = part.next_offset;
  }
  EXPECT_THAT(all, AllOf(HasSubstr("golang()"), Not(HasSubstr("cpp()"))));
}

}  // namespace
}  // namespace devknowledge::markdown
