#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "devknowledge/markdown.hpp"
#include "devknowledge/utf8.hpp"

namespace devknowledge::markdown {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

const std::string guide = R"(Intro.

## Create a `bucket`

Text.

```sh
# not a heading
```

### C#

Sharp.

### C++

Plus.

Delete it {:#removal}
---

### C#

Gone.
)";

std::string numbered(const std::string& before, const std::string& after, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text.append(before).append(std::to_string(i)).append(after);
  return text;
}

std::string section_text(const Page& page, const std::string& name) {
  const Result<Excerpt> part = page.excerpt({.section = name});
  return part ? part->text : part.status().to_string();
}

TEST(Outline, NestsHeadingsAndIgnoresThoseInCode) {
  EXPECT_EQ(Page(guide).outline(), "- Create a bucket\n  - C#\n  - C++\n- Delete it\n  - C#\n");
}

TEST(Outline, DropsTheDeepestLevelFirstAndSaysSo) {
  const Page page("## A\n" + numbered("### Child ", "\n", 50) + "## B\n");
  EXPECT_EQ(page.outline(100), "- A\n- B\n[... 50 more headings ...]\n");
  EXPECT_EQ(page.outline(3), "");
}

TEST(Outline, IsTheSameWithCrlfAndAByteOrderMark) {
  const Page page("\xef\xbb\xbf# A\r\n\r\ntext\r\n\r\n## B\r\nmore\r\n");
  EXPECT_EQ(page.outline(), "- A\n  - B\n");
  EXPECT_EQ(section_text(page, "b"), "## B\r\nmore\r\n");
}

TEST(Outline, IsTheSameWhereLinesEndInACarriageReturnAlone) {
  std::string old_mac = guide;
  std::replace(old_mac.begin(), old_mac.end(), '\n', '\r');
  EXPECT_EQ(Page(old_mac).text(), guide);
  EXPECT_EQ(Page(old_mac).sections(), Page(guide).sections());
  EXPECT_EQ(Page("# A\n\n## B\rtext\r## C\r\n").outline(), "- A\n  - B\n  - C\n");
}

TEST(Sections, AreGuessedByAWordThatTouchesAnEmoji) {
  const std::vector<SectionLink> guesses = Page("## Build\n\n## 🚀Deploy\n").guess("#deploying");
  ASSERT_EQ(guesses.size(), 1U);
  EXPECT_THAT(guesses.front().headings, ElementsAre("🚀Deploy"));
}

TEST(Sections, AreFoundByTitlePathFragmentOrUrl) {
  const Page page(guide);
  EXPECT_EQ(section_text(page, "c++"), "### C++\n\nPlus.\n\n");
  EXPECT_EQ(section_text(page, "delete it > C#"), "### C#\n\nGone.\n");
  for (const char* name : {"create a BUCKET", "## Create a bucket", "#create_a_bucket",
                           "https://h.test/p#create%2Da-bucket"}) {
    EXPECT_THAT(section_text(page, name), AllOf(StartsWith("## Create"), EndsWith("Plus.\n\n")));
  }
  EXPECT_THAT(section_text(page, "#removal"), StartsWith("Delete it"));
}

TEST(Sections, AreNeverGuessed) {
  const Page page(guide);
  EXPECT_EQ(page.find("#create").status().code(), StatusCode::NotFound);
  EXPECT_EQ(page.find("C").status().code(), StatusCode::NotFound);
  EXPECT_THAT(section_text(page, "C#"),
              AllOf(HasSubstr("INVALID_ARGUMENT"), HasSubstr("\"Create a bucket > C#\" at offset"),
                    HasSubstr("\"Delete it > C#\"")));
}

TEST(Sections, AreFoundByEveryAnchorThatThePageDeclares) {
  const Page page(R"(<a name=top></a> Intro.

<a name='one'></a>

<span id="Old_Name"></span>

## First

## Second {: #two .wide}

## <a ID = "three"></a> Third

Text. <span id="inside"></span> `<a id="code">`

## Fourth {: id="four"}

<table><tr><td><h4 id="a.cell">Cell</h4></td></tr></table>
)");
  for (const auto& [fragment, title] : {std::pair{"#one", "First"},
                                        {"#old-name", "First"},
                                        {"#two", "Second"},
                                        {"#three", "Third"},
                                        {"#inside", "Third"},
                                        {"#four", "Fourth"},
                                        {"#a.cell", "Fourth"},
                                        {"#top", ""}}) {
    EXPECT_EQ(page.find(fragment).value().title, title) << fragment;
  }
  EXPECT_FALSE(page.find("#code"));
}

TEST(Sections, ThatRepeatATitleAreNumbered) {
  const Page page("## Step\na\n## Step\nb\n## Step\nc\n## Go 2\nd\n## Go\ne\n## Go\nf\n");
  for (const auto& [fragment, text] : {std::pair{"#step", "a\n"},
                                       {"#step_2", "b\n"},
                                       {"#step_3", "c\n"},
                                       {"#Step_1", "b\n"},
                                       {"#step-2", "c\n"},
                                       {"#go_2", "d\n"}}) {
    EXPECT_THAT(section_text(page, fragment), EndsWith(text)) << fragment;
  }
  EXPECT_FALSE(page.find("#step_4"));
}

TEST(Sections, CanBeGuessedFromTheWordsOfAFragment) {
  const Page page("## Import\n### Choose a region for your import\n### Grant permissions\n");
  const std::vector<SectionLink> guesses = page.guess("https://h.test/p#choose-region");
  ASSERT_EQ(guesses.size(), 1U);
  EXPECT_THAT(guesses[0].headings, ElementsAre("Import", "Choose a region for your import"));
  EXPECT_EQ(page.guess("#perms").at(0).fragment, "#grant_permissions");
  EXPECT_TRUE(page.guess("#zebra").empty());
}

TEST(Entities, AreDecodedInTitlesAndLinks) {
  const Page page("## Q&amp;A &#8209; &#x1F600; `&lt;` &nosuch; &#27;\n");
  EXPECT_EQ(page.sections().at(0).title, "Q&A \u2011 \U0001F600 &lt; &nosuch; &#27;");
  EXPECT_THAT(links("[a](a?b&amp;c) <a href=\"d?e&#38;f&g\">"), ElementsAre("a?b&c", "d?e&f&g"));
}

TEST(Excerpts, SignsThatCarryMeaningCount) {
  const Page page(numbered("## Topic ", "\n\nNothing of note is said here.\n\n", 50) +
                  "## With C\\#\n\nSharp.\n\n## With C++\n\nPlus.\n\n## Test `!=`\n\nUnequal.\n\n"
                  "## Test &lt;=\n\nAt most.\n\n## Test `%`\n\nRemainder.\n");
  for (const auto& [query, title] : {std::pair{"c#", "With C#"},
                                     {"C++", "With C++"},
                                     {"!=", "Test !="},
                                     {"a<=b", "Test <="},
                                     {"the % sign", "Test %"}}) {
    EXPECT_THAT(page.excerpt({300, query})->place.headings, ElementsAre(title)) << query;
  }
  EXPECT_THAT(section_text(page, "test !="), HasSubstr("Unequal."));
}

TEST(Excerpts, TheBestOnlyIsASectionWithOneTabAndTheNamesOfTheNext) {
  const std::string code = numbered("    line(", ")\n", 180);
  const Page page(numbered("## Topic ", "\n\nNothing of note is said here.\n\n", 200) +
                  "## Stale reads\n\nLike so:\n\n### Go\n\n" + code + "\n### Java\n\n" + code);
  const Excerpt part = page.excerpt({.query = "stale reads", .best_only = true}).value();
  EXPECT_THAT(part.text, AllOf(HasSubstr("Like so:\n\n### Go\n\n" + code), Not(HasSubstr("Java")),
                               Not(HasSubstr("Topic"))));
  EXPECT_EQ(part.place.fragment, "#stale_reads");
  const Excerpt vague = page.excerpt({.query = "note", .best_only = true}).value();
  EXPECT_LE(vague.text.size(), 6000U);
  ASSERT_EQ(vague.next_best.size(), 4U);
  EXPECT_THAT(vague.text, Not(HasSubstr(section_text(page, vague.next_best[0].fragment))));
}

TEST(Excerpts, APageThatFitsIsUnchanged) {
  const Excerpt all = Page(guide).excerpt({guide.size(), "sharp"}).value();
  EXPECT_EQ(all.text, guide);
  EXPECT_TRUE(all.complete);
}

TEST(Excerpts, AQueryBringsItsSectionUnderItsHeadingsAndMarksTheRest) {
  const std::string filler = numbered("## Topic ", "\n\nNothing of note is said here.\n\n", 50);
  const std::string wanted = "### Deleting tables\n\nDrop it:\n\n    DROP t\n\n";
  const Page page(filler + "## Schema\n\nAbout.\n\n### Other\n\nNo.\n\n" + wanted + filler);
  const Excerpt part = page.excerpt({400, "how do I delete a table"}).value();
  EXPECT_TRUE(part.matched);
  EXPECT_THAT(part.text, StartsWith("[... " + std::to_string(filler.size()) +
                                    " bytes left out at offset 0 ...]\n\n## Schema\n\n[..."));
  EXPECT_THAT(part.text, AllOf(HasSubstr(wanted), Not(HasSubstr("Topic")), EndsWith("...]\n")));
}

TEST(Excerpts, AQueryWithoutAMatchGivesTheStart) {
  const Excerpt part = Page(numbered("Text ", ".\n\n", 200)).excerpt({200, "zebra"}).value();
  EXPECT_FALSE(part.matched);
  EXPECT_THAT(part.text, StartsWith("Text 0.\n\nText 1."));
  EXPECT_TRUE(part.next_offset);
}

TEST(Excerpts, ABlockThatFitsIsNeverCut) {
  const std::string code = "```\n" + numbered("line ", "\n", 40) + "```\n";
  const Page page(numbered("Text ", ".\n\n", 30) + code);
  const Excerpt first = page.excerpt({500}).value();
  EXPECT_THAT(first.text, Not(HasSubstr("line")));
  EXPECT_THAT(page.excerpt({.max_bytes = 500, .offset = first.next_offset})->text, EndsWith(code));
}

TEST(Excerpts, OversizedBlocksKeepTheirFrameAndWholeRows) {
  struct Case {
    std::string opening, before, after, closing;
  };
  for (const auto& [opening, before, after, closing] :
       {Case{"```cpp\n", "call(row", ");\n", "```\n"},
        Case{"| Name | Use |\n|---|---|\n", "| row", " | text |\n", ""},
        Case{"<table>\n<thead>\n<tr><th>Name</th></tr>\n</thead>\n<tbody>\n", "<tr>\n<td>row",
             "\n\nSecond paragraph.</td>\n</tr>\n", "</tbody>\n</table>\n"}}) {
    const std::string start = "## Rows\n\n" + opening;
    const Page page((start + numbered(before, after, 900)).append(closing));
    const std::string text = page.excerpt({1000, "row700"})->text;
    EXPECT_THAT(text, StartsWith(start + "[... "));
    EXPECT_THAT(text,
                AllOf(HasSubstr((before + "700").append(after)), EndsWith("...]\n" + closing)));
    EXPECT_THAT(text, HasSubstr("...]\n" + before));
  }
}

TEST(Excerpts, RefuseWhatIsOutOfRange) {
  const Page page(guide);
  EXPECT_THAT(page.excerpt({.offset = 9999}).status().message(), HasSubstr("past the end"));
  EXPECT_EQ(page.excerpt({3}).status().code(), StatusCode::InvalidArgument);
  EXPECT_TRUE(Page("").excerpt({.max_bytes = 4, .query = "x", .offset = 0})->complete);
}

std::string random_markdown(std::mt19937& random) {
  const std::vector<std::string> parts{"\n### Go\n",
                                       "\n### Java\n",
                                       "<a id=x>",
                                       "# ",
                                       "### ",
                                       "word ",
                                       "other",
                                       "\n",
                                       "\n\n",
                                       "\r\n",
                                       "```",
                                       "~~~\n",
                                       "    ",
                                       "- ",
                                       "> ",
                                       "| a | b |\n",
                                       "|-|-|\n",
                                       "<table>",
                                       "</table>",
                                       "<tr>",
                                       "</tr>",
                                       "<th>x</th>",
                                       "é",
                                       "日本語",
                                       "😀",
                                       "\xff",
                                       "\xe2",
                                       "[a](b)",
                                       "===\n",
                                       {'\0'},
                                       std::string(90, 'x')};
  std::string text;
  for (auto count = random() % 400; count > 0; --count) text += parts[random() % parts.size()];
  return text;
}

TEST(Excerpts, AnyTextAndBudgetGiveValidTextWithinItAndPagingGivesTheWhole) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the same cases on every run
  for (int trial = 0; trial < 1000; ++trial) {
    const Page page(random_markdown(random));
    const std::size_t budget = 4 + random() % (trial % 2 == 0 ? 1500 : 150);
    const auto check = [budget](const std::string& text) {
      ASSERT_LE(text.size(), budget);
      ASSERT_EQ(as_utf8(text), text);
    };
    check(page.outline(budget));
    std::string joined;
    const auto chunks = page.chunks({budget});
    for (const Chunk& chunk : chunks.value()) {
      check(chunk.text);
      joined += chunk.text;
    }
    ASSERT_EQ(joined, page.text());
    check(page.excerpt({budget, "word 日"}).value().text);
    check(page.excerpt({budget, "word in Go"}).value().text);
    for (std::optional<std::size_t> offset = 0; offset;) {
      const Excerpt part = page.excerpt({.max_bytes = budget, .offset = offset}).value();
      check(part.text);
      const std::size_t end = part.next_offset.value_or(page.text().size());
      ASSERT_TRUE(end > *offset || page.text().empty()) << trial;
      ASSERT_THAT(part.text, HasSubstr(page.text().substr(*offset, end - *offset))) << trial;
      offset = part.next_offset;
    }
  }
}

TEST(Links, ComeFromMarkdownAndHtmlButNotFromCode) {
  EXPECT_THAT(links("[a](/a#x) <https://h.test/b> [c][r] `[no](no)`\n\n[r]: c\n\n    [no](no)\n\n"
                    "<table><td><a href=\"d\">d</a> <a\nhref='e'>e</a></table>\n"),
              ElementsAre("/a#x", "https://h.test/b", "c", "d", "e"));
}

TEST(Sections, HoldTheTabsOfTheirSamples) {
  const Page page(
      "## Read\n### Stale\n### Go\na\n### Java\nb\n\n<span id=\"old\"></span>\n\n### Strong\n### "
      "Go\nc\n");
  EXPECT_EQ(page.outline(), "- Read\n  - Stale\n    - Go\n    - Java\n  - Strong\n    - Go\n");
  EXPECT_EQ(page.outline(page.outline().size()), page.outline());
  EXPECT_EQ(section_text(page, "Stale > Go"), "### Go\na\n");
  EXPECT_EQ(section_text(page, "#old"), "### Strong\n### Go\nc\n");
}

}  // namespace
}  // namespace devknowledge::markdown
