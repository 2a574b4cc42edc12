#include <regex>

#include "corpus/paths.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/utf8.hpp"
#include "fixture.hpp"
#include "mirror/links.hpp"

namespace devknowledge::mirror {
namespace {

TEST_F(Folder, AQuietDayChangesNothingEvenIfUpdateTimesMove) {
  for (const Form& form : {Form{.front_matter = true}, Form{.json = true}}) {
    add_site(30, 6);
    EXPECT_THAT(mirror(form).added, SizeIs(31));
    const auto before = files();
    rig.clock->advance(24h);
    rig.service.add({.name = page(1), .content = "Text.", .update_time = rig.clock->wall_time()});
    const Report report = mirror(form);
    EXPECT_THAT(report.unchanged, SizeIs(31));
    EXPECT_EQ(report.dead_links, 6U);
    EXPECT_EQ(files(), before);
    rig.service.add({.name = page(1), .content = "Other", .update_time = rig.clock->wall_time()});
    EXPECT_THAT(mirror(form).changed, ElementsAre(page(1)));
  }
}

TEST_F(Folder, EachDeadLinkCostsOneRequestInSixDays) {
  add_site(39, 30);
  mirror();
  next_day();
  std::size_t requests = 0;
  for (int day = 0; day < 6; ++day) {
    EXPECT_EQ(next_day().dead_links, 30U);
    requests += rig.requests();
  }
  EXPECT_EQ(requests, 6 * 2 + 30U);
  rig.service.add(page(50), "Back.");
  for (int day = 0; day < 6; ++day) next_day();
  EXPECT_EQ(files().at("h.test/d/50.md"), "Back.");
}

TEST_F(Folder, ANarrowerFormReplacesAFullerFileOnlyWhenAsked) {
  add_site(0);
  rig.service.add(root, "Text.");
  job.follow.clear();
  const Form stub{.view = DocumentView::Basic};
  mirror(stub);
  EXPECT_THAT(mirror({.front_matter = true}).changed, SizeIs(1));
  const auto full = files();
  EXPECT_THAT(mirror(stub).failed, SizeIs(1));
  EXPECT_THAT(mirror({.fields = fields::document.content}).failed, SizeIs(1));
  EXPECT_THAT(mirror().unchanged, SizeIs(1));
  EXPECT_EQ(files(), full);
  job.overwrite = true;
  mirror();
  job.overwrite = false;
  EXPECT_EQ(files().at("h.test/d.md"), "Text.");
  EXPECT_THAT(mirror({.fields = fields::document.title}).failed, SizeIs(1));
}

TEST_F(Folder, AGonePageIsKeptUntilPrunedAndAUsersFileAlways) {
  add_site(10);
  mirror();
  folder.write("h.test/d/notes.md", "Mine.");
  add_site(9);
  rig.service.remove(page(9));
  EXPECT_THAT(mirror().gone, ElementsAre(page(9)));
  EXPECT_TRUE(files().contains("h.test/d/9.md"));
  job.prune = true;
  EXPECT_THAT(mirror().pruned, ElementsAre(page(9)));
  const auto after = files();
  EXPECT_FALSE(after.contains("h.test/d/9.md"));
  EXPECT_EQ(after.at("h.test/d/notes.md"), "Mine.");
  mirror();
  EXPECT_EQ(files(), after);
}

TEST_F(Folder, AnOutageABadKeyOrAWrongServerPrunesNothing) {
  add_site(20);
  mirror();
  const auto before = files();
  job.prune = true;
  const Rig down(0);
  down.service.script(Fault::error(StatusCode::Unavailable), 1000);
  const Rig other(0);
  ClientOptions bad_key = rig.options;
  bad_key.credentials = Credentials::api_key("wrong");
  for (const ClientOptions& options : {down.options, bad_key, other.options}) {
    rig.options = options;
    EXPECT_FALSE(mirror().status.ok());
    EXPECT_THAT(files(), ::testing::IsSupersetOf(before));
  }
}

TEST_F(Folder, TooManyPagesGoneAtOnceAreNotPruned) {
  add_site(30);
  mirror();
  for (int i = 0; i < 10; ++i) rig.service.remove(page(i));
  job.prune = true;
  EXPECT_THAT(mirror().status.message(), HasSubstr("10 of 31 pages went at once"));
  EXPECT_THAT(files(), SizeIs(32));
  EXPECT_THAT(files().at(".devknowledge/names"), ::testing::Not(HasSubstr("dead")));
}

TEST_F(Folder, AnUnfinishedRunResumesButNotOnTheNextDayOrPastAnEdit) {
  add_site(59);
  mirror();
  const auto break_off = [this] {
    rig.options.quota = QuotaLimits{.documents = 2, .headroom = false};
    rig.clock->advance(1min);
    EXPECT_EQ(update(Client(rig.options), folder.path(), job, CallOptions().timeout(5s)).unchecked,
              20U);
    rig.options.quota = QuotaLimits();
  };
  break_off();
  folder.write("h.test/d/0.md", "Edited.");
  EXPECT_THAT(mirror().changed, ElementsAre(page(0)));
  EXPECT_EQ(rig.requests(), 2U);
  break_off();
  rig.clock->advance(24h);
  mirror();
  EXPECT_EQ(rig.requests(), 3U);
}

TEST_F(Folder, ReadsAFolderWithoutFilesOfItsOwn) {
  copy_sample("plain");
  rig.service.add({.name = root, .content = "[a](/d/a:b)\n", .title = "D"});
  rig.service.add(root + "/a:b", "A.\n");
  job.names.clear();
  EXPECT_THAT(mirror().unchanged, SizeIs(2));
}

TEST_F(Folder, ReadsFormatOneAndRefusesALaterOne) {
  copy_sample("format-1");
  rig.service.add(root, "[dead](/d/dead)\n");
  job.prune = true;
  EXPECT_THAT(mirror().pruned, ElementsAre(root + "/old"));
  EXPECT_THAT(files().at(".devknowledge/names"),
              ::testing::MatchesRegex("devknowledge mirror 2\npage h.test/d\t\\{.*\\}\n"
                                      "dead h.test/d/dead\t[-0-9]+\ndead h.test/d/old\t[-0-9]+\n"));
  folder.write(".devknowledge/names",
               "\xef\xbb\xbf"
               "devknowledge mirror 1 \r\n \r\npage h.test/d \r\n");
  EXPECT_THAT(mirror().unchanged, SizeIs(1));
  folder.write(".devknowledge/names", "devknowledge mirror 1\rpage h.test/d\r");
  EXPECT_THAT(mirror().unchanged, SizeIs(1));
  folder.write(".devknowledge/names", "devknowledge mirror 3\n");
  EXPECT_THAT(mirror().status.message(), HasSubstr("later devknowledge"));
}

// The sample's files were written by 0.2.0, on a day when the service had lost "b" and "lost". A
// user's file lay at the dead link "mine".
TEST_F(Folder, DeadNamesOfFormatOneHideNoLivePageAndCostNoFile) {
  copy_sample("format-1-bad-day");
  const auto before = files();
  rig.service.add(root, before.at("h.test/d.md"));
  rig.service.add(root + "/a", before.at("h.test/d/a.md"));
  rig.service.add(root + "/b", "New B.");
  rig.service.add(root + "/lost", "Back.");
  job.prune = true;
  const Report report = mirror();
  EXPECT_THAT(report.unchanged, SizeIs(2));
  EXPECT_THAT(report.changed, ElementsAre(root + "/b"));
  EXPECT_THAT(report.added, ElementsAre(root + "/lost"));
  EXPECT_EQ(files().at("h.test/d/mine.md"), "Mine.\n");
}

TEST_F(Folder, ReadsFormatTwo) {
  copy_sample("format-2");
  const auto before = files();
  rig.service.add({.name = root, .content = "[dead](/d/dead)\n", .title = "The \"D\""});
  EXPECT_THAT(mirror().unchanged, SizeIs(1));
  EXPECT_EQ(files(), before);
  for (const std::string line : {"page h.test/d\t{", "dead h.test/d\tMonday", "<<<<<<< HEAD"}) {
    folder.write(".devknowledge/names", "devknowledge mirror 2\n" + line);
    EXPECT_THAT(mirror().status.message(), HasSubstr("names is damaged at line 2"));
  }
}

TEST_F(Folder, ANewTitleIsAChangeThoughTheFileIsTheSame) {
  rig.service.add({.name = root, .content = "Text.", .title = "Old"});
  mirror({.fields = fields::document.content});
  rig.service.add({.name = root, .content = "Text.", .title = "New"});
  EXPECT_THAT(mirror({.fields = fields::document.content}).changed, SizeIs(1));
  EXPECT_THAT(files().at(".devknowledge/names"), HasSubstr(R"("title":"New")"));
  EXPECT_EQ(files().at("h.test/d.md"), "Text.");
}

// F55
TEST_F(Folder, PruningKeepsAUsersFileAtADeadLinkAListedNameOrAPrunedPage) {
  add_site(10, 1);
  job.prune = true;
  job.names.push_back(page(20));
  mirror();
  rig.service.remove(page(9));
  EXPECT_THAT(mirror().pruned, ElementsAre(page(9)));
  const std::vector<std::string> mine{"h.test/d/9.md", "h.test/d/10.md", "h.test/d/20.md"};
  for (const std::string& path : mine) folder.write(path, "Mine.");
  for (int day = 0; day < 10; ++day) {
    job.prune = day % 2 == 1;
    EXPECT_THAT(next_day().gone, IsEmpty());
  }
  for (const std::string& path : mine) EXPECT_EQ(files().at(path), "Mine.");
}

// F56
TEST_F(Folder, ASecondRunWaitsForTheFirstUntilItsDeadline) {
  add_site(30);
  bool waited = false;
  Report second;
  job.on_progress = [&](std::size_t done, std::size_t /*total*/) {
    if (done != 5) return;
    const Job one_page{.names = {page(1)}, .on_wait = [&waited] { waited = true; }};
    second = update(Client(rig.options), folder.path(), one_page, CallOptions().timeout(0s));
  };
  EXPECT_THAT(mirror().added, SizeIs(31));
  EXPECT_TRUE(waited);
  EXPECT_THAT(second.status.message(), HasSubstr("Another run"));
}

// F57
TEST_F(Folder, LineEndsAndAByteOrderMarkAreNoChange) {
  add_site(2, 1);
  rig.service.add(page(0), "Its own\r\nmixed\nline ends\r\n");
  for (const Form& form : {Form{}, Form{.front_matter = true}, Form{.json = true}}) {
    mirror(form);
    for (const auto& [start, line_end] :
         {std::pair("", "\r\n"), {"", "\n"}, {"\xef\xbb\xbf", "\r\n"}}) {
      clone();
      for (const auto& [path, text] : files()) {
        const std::string lines(without_bom(text));
        folder.write(path, start + std::regex_replace(lines, std::regex("\r?\n"), line_end));
      }
      const auto before = files();
      rig.clock->advance(1s);
      rig.service.add(page(1), "Text.");
      EXPECT_THAT(mirror(form).unchanged, SizeIs(3));
      EXPECT_EQ(files(), before);
    }
  }
}

// F58
TEST_F(Folder, TheLinksOfAFolderPageStartInsideIt) {
  rig.service.add({.uri = "https://h.test/d/", .content = "[a](pot) [b](./tea/index.html)"});
  rig.service.add(root + "/pot", "Pot.");
  rig.service.add({.name = root + "/tea", .uri = "h.test/d/tea/", .content = "[c](green) [d](..)"});
  rig.service.add(root + "/tea/green", "Green.");
  EXPECT_THAT(mirror().added, ElementsAre(root, root + "/pot", root + "/tea", root + "/tea/green"));
}

TEST_F(Folder, AJobTakesUrlsAndIsRefusedWholeIfItCannotWork) {
  add_site(2);
  job = {.names = {"https://h.test/d/#top"}, .follow = {"h.test/d/"}};
  EXPECT_THAT(mirror().added, ElementsAre(root, page(0), page(1)));
  EXPECT_THAT(mirror({.view = DocumentView::Basic}).status.message(), HasSubstr("content"));
  const Client client(rig.options);
  const auto offline = CallOptions().cache(CacheMode::Offline);
  EXPECT_THAT(update(client, folder.path(), job, offline).status.message(), HasSubstr("offline"));
  EXPECT_THAT(update(client, "", job).status.message(), HasSubstr("no name"));
  job.names.emplace_back("ftp://h.test/x");
  EXPECT_EQ(mirror().status.code(), StatusCode::InvalidArgument);
  EXPECT_EQ(rig.requests(), 0U);
}

TEST_F(Folder, TheEmulatorReadsEveryFormWithItsTitles) {
  const Document page{.name = root + "/a:b",
                      .uri = "https://h.test/d/a:b/",
                      .content = "---\ntitle: Its own\n---\n## Not the title\n",
                      .description = "About.",
                      .title = "The title"};
  job = {.names = {rig.service.add(page)}};
  for (const Form& form : {Form{}, Form{.front_matter = true}, Form{.json = true}}) {
    fs::remove_all(folder.path());
    mirror(form);
    folder.write("package.json", R"({"name": "notes"})");
    const Rig copy(0);
    EXPECT_EQ(copy.service.load(folder.path()).value(), 1U);
    EXPECT_EQ(Client(copy.options).get(page.name).value(),
              Client(rig.options).get(page.name).value());
  }
}

TEST_F(Folder, FetchAndSaveFetchesWhileItHasTheFolderAndPassesOnAFailure) {
  const Client client(rig.options);
  const Report saved = fetch_and_save(client, folder.path(), [this] {
    EXPECT_TRUE(fs::exists(folder.file(".devknowledge/run")));
    return std::vector<Document>{{.name = root, .content = "Text."}};
  });
  EXPECT_THAT(saved.added, ElementsAre(root));
  const auto before = files();
  const Report failed = fetch_and_save(client, folder.path(),
                                       [] { return Status(StatusCode::Unavailable, "Down."); });
  EXPECT_EQ(failed.status.code(), StatusCode::Unavailable);
  EXPECT_EQ(files(), before);
}

#ifndef _WIN32
// Permissions do not bind root.
class OrdinaryUser {
 public:
  OrdinaryUser() : was_root_(::geteuid() == 0 && ::seteuid(65534) == 0) {}
  ~OrdinaryUser() { EXPECT_TRUE(!was_root_ || ::seteuid(0) == 0); }

 private:
  bool was_root_;
};

TEST(UnlistableFolder, FailsItsPagesWithTheCauseAndKeepsTheirNames) {
  const OrdinaryUser user;
  if (::geteuid() == 0) GTEST_SKIP() << "This system has no user but root.";
  const Rig rig{0};
  const Client client(rig.options);
  const TempFolder folder;
  const std::vector<Document> pages{{.name = root, .content = "One."},
                                    {.name = root + "/below", .content = "Two."}};
  ASSERT_THAT(save(client, folder.path(), pages).added, SizeIs(2));
  fs::permissions(folder.file("h.test/d"), fs::perms::owner_write | fs::perms::owner_exec);
  Report report = save(client, folder.path(), pages);
  fs::permissions(folder.file("h.test/d"), fs::perms::owner_all);
  EXPECT_THAT(report.unchanged, ElementsAre(root));
  EXPECT_THAT(report.failed[root + "/below"].message(),
              AllOf(HasSubstr("Cannot list the files in"), HasSubstr("Permission denied")));
  EXPECT_THAT(read_file(folder.file(".devknowledge/names")).value_or(""),
              HasSubstr("page h.test/d/below"));
}
#endif

TEST(FolderPageName, DropsAFinalSlashOrIndexFile) {
  for (const char* ending : {"/", "/index", "/index.htm", "/index.html"}) {
    EXPECT_EQ(folder_page_name(root + ending), root);
  }
  EXPECT_FALSE(folder_page_name(root + "/reindex"));
  EXPECT_FALSE(folder_page_name("documents/index"));
}

TEST(MirrorPaths, LeadBackToTheirNames) {
  for (const std::string& tail :
       std::vector<std::string>{"a", "a.md/b", "/a", "a/", "%/.a:", "é", std::string(480, 'x')}) {
    const std::string name = "documents/h.test/" + tail;
    EXPECT_EQ(corpus::name_at(corpus::path_of(name, ".md"), ".md"), name);
  }
  EXPECT_FALSE(corpus::name_at("h.test/100%.md", ".md"));
}

TEST(MirrorLinks, AreResolvedAgainstTheirPage) {
  EXPECT_THAT(
      linked_names(
          root + "/e/f", "",
          "[a](g?x#y) [b](../h/) [c](#top) [d](mailto:x) [e](i.png) <a href=\"//o.test/j\">"),
      ElementsAre(root + "/e/g", root + "/h", "documents/o.test/j"));
  EXPECT_FALSE(is_within(root + "ocs", {root}));
}

}  // namespace
}  // namespace devknowledge::mirror
