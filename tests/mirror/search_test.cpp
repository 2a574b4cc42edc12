// Searches from a Client on a folder.
#include <atomic>
#include <random>
#include <thread>

#include "devknowledge/markdown.hpp"
#include "fixture.hpp"
#include "mirror/platform/file_lock.hpp"

namespace devknowledge::mirror {
namespace {

using Strings = std::vector<std::string>;
using ::testing::UnorderedElementsAre;

struct Searching : Folder {
  void write(const std::string& leaf, const std::string& text) const {
    folder.write("h.test/" + leaf + ".md", text);
  }

  // The last part of each hit's page name.
  static Strings leaves(const Client& client, const SearchRequest& request) {
    Strings found;
    for (const Result<DocumentChunk>& hit : client.search(request)) {
      found.push_back(hit.value().parent.substr(hit->parent.rfind('/') + 1));
    }
    return found;
  }
  Strings found(const std::string& query) const { return leaves(reader(), SearchRequest(query)); }

  std::string index() const { return folder.file(".devknowledge/local/index.sqlite"); }
};

TEST_F(Searching, AHitHasItsPassageItsPageAndAScore) {
  job = {.names = {rig.service.add(
             {.name = root, .content = "Intro.\n\n## Kettles\n\nBoil water.\n", .title = "Tea"})}};
  mirror();
  const auto before = files();
  const DocumentChunk hit = reader().search_page("boiling").value().results.at(0);
  EXPECT_EQ(hit.content, "## Kettles\n\nBoil water.\n");
  EXPECT_EQ(hit.document,
            Client(rig.options).get(GetRequest(root).view(DocumentView::Basic)).value());
  EXPECT_THAT(hit.relevance_score.value_or(0),
              ::testing::AllOf(::testing::Gt(0), ::testing::Lt(1)));
  EXPECT_EQ(files(), before);
  EXPECT_EQ(read_file(folder.file(".devknowledge/local/.gitignore")), "*\n");
  const auto masked = SearchRequest("tea").fields(fields::search.results.parent);
  EXPECT_THAT(reader().search_page(masked).value().results, Each(DocumentChunk{.parent = root}));
  EXPECT_THAT(markdown::context(reader(), SearchRequest("kettle"), 1000).value().text,
              HasSubstr("Boil water."));
}

TEST_F(Searching, AnAnswerIsTheBestPassages) {
  write("tea", "# Tea\n\nBoil water.\n");
  const Answer answer = reader().answer("How do I boil it?").value();
  EXPECT_THAT(answer.text, HasSubstr("generates no answers"));
  EXPECT_EQ(answer.cited_text(answer.citations.at(0)), "# Tea\n\nBoil water.");
  EXPECT_EQ(answer.sources(answer.citations.at(0)).at(0).parent, "documents/h.test/tea");
  EXPECT_THAT(reader().answer("Coffee?").value().text, HasSubstr("No passage"));
}

TEST_F(Searching, AQueryIsText) {
  write("tea", "Tea is not near Café.");
  write("coffee", "Coffee.");
  for (const char* query : {"\"tea", "tea*", "NOT tea", "NEAR(tea x)", "-tea", "heading:tea",
                            "^tea", "{a b}: tea", "tea' OR 1=1; --", "tea AND", "CAFÉ"}) {
    EXPECT_THAT(found(query), ElementsAre("tea")) << query;
  }
  for (const char* query : {"*", "\"", "()", "te*", "—"}) EXPECT_THAT(found(query), IsEmpty());
}

TEST_F(Searching, ALinksWordsBelongToThePageThatHoldsIt) {
  write("a", "See [kettles](https://h.test/samovar).");
  write("samovar", "Boil water.");
  EXPECT_THAT(found("kettles"), ElementsAre("a"));
  EXPECT_THAT(found("samovar"), IsEmpty());
}

TEST_F(Searching, AHeadingThatTheQueryCoversWinsAndOneSectionDoesNotCrowdOutTheRest) {
  for (int i = 0; i < 20; ++i) write(std::to_string(i), "Other text.");
  std::string long_section = "## Delete a table\n\n";
  for (int i = 0; i < 200; ++i) long_section += "Delete the table with care.\n\n";
  write("exact", long_section);
  write("wider", "## Delete a table snapshot\n\nDelete the table snapshot.\n");
  EXPECT_THAT(leaves(reader(), SearchRequest("delete a table").limit(2)),
              ElementsAre("exact", "wider"));
}

TEST_F(Searching, ATabBelongsToItsSectionAndSignsCount) {
  write("tabs",
        "## Brew\n\nAs follows.\n\n### C\\#\n\n    pot.Fill();\n\n### C++\n\n    pot.fill();\n");
  write("other", "## Other\n\nNothing.\n");
  const auto best = [this](const char* query) {
    return reader().search_page(query).value().results.at(0).content;
  };
  EXPECT_THAT(best("C#"), HasSubstr("Fill"));
  EXPECT_THAT(best("C++"), HasSubstr("fill"));
  EXPECT_THAT(best("brew"), HasSubstr("As follows"));
}

TEST_F(Searching, FiltersAndPagesAreThoseOfTheService) {
  for (int i = 0; i < 330; ++i) write(std::to_string(i), "Tea." + std::string(std::size_t(i), ' '));
  folder.write("o.test/other.md", "Tea, among many other words.");
  const Strings all = leaves(reader(), SearchRequest("tea").page_size(100));
  EXPECT_THAT(std::set(all.begin(), all.end()), SizeIs(331));
  EXPECT_EQ(leaves(reader(), SearchRequest("tea").page_size(70)), all);
  const auto filtered = [this](const char* filter) {
    return leaves(reader(), SearchRequest("tea").filter(Filter(filter)));
  };
  EXPECT_THAT(filtered(R"(data_source = "o.test")"), ElementsAre("other"));
  EXPECT_THAT(filtered(R"(uri = "https://h.test/*9" AND content_length_bytes < 30)"),
              UnorderedElementsAre("9", "19"));
  EXPECT_EQ(reader().search_page(SearchRequest("tea").filter(Filter("colour = 1"))).status().code(),
            StatusCode::InvalidArgument);
}

// Its terms match more chunks than are scored at once.
TEST_F(Searching, CommonWordsStillCountInALargeMirror) {
  std::string many;
  for (int i = 0; i < 11'000; ++i) many += "# x\nred green blue\n# x\nx\n";
  write("many", many + "# x\nx\n# x\nx\n# x\nx\n# x\nx\n# x\nx\n# x\nx\n# x\nx\n");
  write("both", "rare red green blue");
  write("one", "rare x x x");
  write("only", "red");
  write("only2", "red");
  const auto query =
      SearchRequest("red green blue rare").filter(Filter(R"(uri != "https://h.test/many")"));
  EXPECT_THAT(leaves(reader(), query), ElementsAre("both", "one", "only", "only2"));
}

TEST_F(Searching, TheIndexFollowsRandomEditsAsAFreshOneWould) {
  const Strings words{"tea", "milk", "sugar", "lemon"};
  std::mt19937 random(1);
  std::map<std::string, std::string> pages;
  write("fixed", "Water.");
  const Client client = reader();
  for (int step = 0; step < 60; ++step) {
    const std::string leaf = std::to_string(random() % 6);
    if (random() % 4 == 0) {
      pages.erase(leaf);
      fs::remove(folder.file("h.test/" + leaf + ".md"));
    } else {
      pages[leaf] = words[random() % words.size()];
      write(leaf, (pages[leaf] + "     ").substr(0, 5));
    }
    const std::string& word = words[random() % words.size()];
    Strings wanted;
    for (const auto& [name, text] : pages) {
      if (text == word) wanted.push_back(name);
    }
    EXPECT_THAT(leaves(client, SearchRequest(word)), ::testing::UnorderedElementsAreArray(wanted));
  }
}

TEST_F(Searching, AnEditIsSeenThoughItKeepsTheSizeAndTimeAndSoIsANewTitle) {
  job = {.names = {rig.service.add({.name = root, .content = "Milk", .title = "Old"})}};
  mirror();
  // Until then, the stamps are too new to be trusted.
  const auto settle = [] { std::this_thread::sleep_for(30ms); };
  settle();
  EXPECT_THAT(found("milk"), SizeIs(1));
  rig.service.add({.name = root, .content = "Milk", .title = "Drinks"});
  mirror();
  settle();
  EXPECT_THAT(found("drinks"), SizeIs(1));
  const auto time = fs::last_write_time(folder.file("h.test/d.md"));
  write("d", "Soda");
  fs::last_write_time(folder.file("h.test/d.md"), time);
  settle();
  EXPECT_THAT(found("soda"), SizeIs(1));
  const auto built = fs::last_write_time(index());
  EXPECT_THAT(found("milk"), IsEmpty());
  EXPECT_EQ(fs::last_write_time(index()), built);
}

TEST_F(Searching, ADamagedIndexOrOneOfAnotherVersionIsRebuilt) {
  write("tea", "Tea.");
  found("tea");
  const std::string good = read_file(index()).value();
  std::string other_version = good;
  other_version[good.find("1 " + std::string(version))] = '0';
  const std::string zeroed = good.substr(0, 8192) + std::string(good.size() - 8192, '\0');
  for (const std::string& bytes :
       Strings{"", "rubbish", good.substr(0, 9000), zeroed, other_version}) {
    folder.write(".devknowledge/local/index.sqlite", bytes);
    EXPECT_THAT(found("tea"), ElementsAre("tea"));
    EXPECT_THAT(read_file(index()).value(), HasSubstr("1 " + std::string(version)));
  }
}

// A file stands in the way, since permissions would not stop root.
TEST_F(Searching, AFolderThatCannotBeWrittenIsIndexedElsewhere) {
  write("tea", "Tea.");
  folder.write(".devknowledge/local", "");
  const Client temporary = reader();
  EXPECT_THAT(leaves(temporary, SearchRequest("tea")), SizeIs(1));
  write("more", "Tea.");
  EXPECT_THAT(leaves(temporary, SearchRequest("tea")), SizeIs(2));
  const TempFolder spare;
  EXPECT_THAT(leaves(Client(client_options(folder.path(), spare.path())), SearchRequest("tea")),
              SizeIs(2));
  EXPECT_FALSE(fs::is_empty(spare.path()));
}

TEST_F(Searching, OtherFilesAreLeftOutAndAFolderWithoutPagesIsAnError) {
  folder.write("README.md", "Tea.");
  folder.write("NOTES.MD", "Tea.");
  folder.write("scripts/notes.md", "Tea.");
  EXPECT_THAT(reader().search_page("tea").status().message(), HasSubstr("holds no pages"));
  EXPECT_FALSE(fs::exists(folder.file(".devknowledge")));
  write("tea", "Tea.");
  folder.write("h.test/tea.json", R"({"content": "Tea."})");
  folder.write("h.test/settings.json", R"({"name": "tea"})");
  fs::create_symlink(folder.file("README.md"), folder.file("h.test/link.md"));
  EXPECT_THAT(found("tea"), ElementsAre("tea"));
}

TEST_F(Searching, AnExtensionMayBeInCapitalsAndEachHitCanBeFetched) {
  folder.write("h.test/a.MD", "Tea a.");
  folder.write("h.test/b.Md", "Tea b.");
  folder.write("h.test/c.JSON", R"({"content": "Tea c."})");
  folder.write("h.test/a.json", R"({"content": "Tea that the Markdown hides."})");
  folder.write("h.test/d.MD", "Tea that the usual spelling hides.");
  folder.write("h.test/d.md", "Tea d.");
  EXPECT_THAT(found("tea"), UnorderedElementsAre("a", "b", "c", "d"));
  for (const std::string leaf : {"a", "b", "c", "d"}) {
    EXPECT_EQ(reader().get("h.test/" + leaf).value().content, "Tea " + leaf + '.');
  }
}

TEST_F(Searching, APageThatCannotBeReadFailsEachSearchUntilItIsMended) {
  write("good", "Tea.");
  const Client client = reader();
  for (const auto& [text, cause] : {std::pair{"Tea caf\xe9", "not UTF-8"},
                                    std::pair{"---\nupdateTime: soon\n---\nTea", "updateTime"}}) {
    write("bad", text);
    // Until then, the stamps are too new to be trusted.
    std::this_thread::sleep_for(30ms);
    for (const Status& status :
         {client.search_page("tea").status(), client.answer("tea").status()}) {
      EXPECT_EQ(status.code(), StatusCode::FailedPrecondition);
      EXPECT_THAT(status.message(), ::testing::AllOf(HasSubstr("h.test/bad.md"), HasSubstr(cause)));
    }
    EXPECT_TRUE(fs::exists(index()));
    EXPECT_TRUE(client.get("h.test/good"));
    write("bad", "Tea caf\xc3\xa9");
    EXPECT_THAT(leaves(client, SearchRequest("tea")), UnorderedElementsAre("good", "bad"));
  }
}

TEST_F(Searching, AWaitForTheIndexEndsWithItsCallAndHoldsUpNoGet) {
  write("tea", "Tea.");
  found("tea");
  const FileLock lock(folder.file(".devknowledge/local/index-lock"));
  ASSERT_TRUE(lock.try_lock());
  const Client client = reader();
  EXPECT_EQ(client.search_page("tea", CallOptions().timeout(20ms)).status().code(),
            StatusCode::DeadlineExceeded);
  EXPECT_TRUE(client.get("h.test/tea"));
}

TEST_F(Searching, SeveralReadersWorkBesideARun) {
  add_site(20);
  mirror();
  std::atomic<bool> running = true;
  std::vector<std::thread> readers(3);
  for (std::thread& thread : readers) {
    thread = std::thread([&] {
      do {
        EXPECT_THAT(leaves(reader(), SearchRequest("text").page_size(100)), SizeIs(20));
      } while (running);
    });
  }
  for (int run = 0; run < 5; ++run) {
    for (int i = 0; i < 20; ++i) rig.service.add(page(i), "Text v" + std::to_string(run));
    EXPECT_THAT(mirror().changed, SizeIs(20));
  }
  running = false;
  for (std::thread& thread : readers) thread.join();
  EXPECT_THAT(found("v4"), SizeIs(20));
}

// "plain" is as 0.1.0 writes a folder, and "format-1" as 0.2.0 does.
TEST_F(Searching, TheFoldersOfEarlierReleasesAreSearchedAndUpdated) {
  for (const std::string sample : {"plain", "plain-json", "format-1", "format-1-json"}) {
    SCOPED_TRACE(sample);
    fs::remove_all(folder.path());
    copy_sample(sample);
    EXPECT_THAT(found("dead a"), ::testing::Contains("d"));
    rig.service.add(root, "Revised.");
    EXPECT_THAT(mirror({.json = sample.ends_with("json")}).changed, ElementsAre(root));
    EXPECT_THAT(found("revised"), ElementsAre("d"));
  }
}

}  // namespace
}  // namespace devknowledge::mirror
