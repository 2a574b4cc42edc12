// F54: the service loses live pages for a day or more, and the first healthy run mends the folder.
#include <random>

#include "fixture.hpp"

namespace devknowledge::mirror {
namespace {

struct BadDays : Folder {
  // A site of 20 pages, of which these are missing.
  void lose(std::initializer_list<int> numbers) const {
    add_site(20, 12);
    for (const int number : numbers) rig.service.remove(page(number));
  }
};

TEST_F(BadDays, APageWithAFileIsAskedForHoweverLongItIsGone) {
  lose({});
  mirror();
  lose({3});
  for (int day = 0; day < 20; ++day) EXPECT_THAT(next_day().gone, ElementsAre(page(3)));
  rig.service.add(page(3), "Edited.");
  EXPECT_THAT(mirror().changed, ElementsAre(page(3)));
}

TEST_F(BadDays, APrunedPageReturnsThoughNothingLinksToIt) {
  lose({});
  job.names.push_back(rig.service.add(page(99), "From a list."));
  mirror();
  job.names.pop_back();
  job.prune = true;
  rig.service.remove(page(99));
  EXPECT_THAT(next_day().pruned, ElementsAre(page(99)));
  for (int day = 0; day < 6; ++day) {
    rig.service.add(page(0), std::to_string(day));
    next_day();
  }
  clone();
  rig.service.add(page(99), "From a list.");
  EXPECT_THAT(next_day().added, ElementsAre(page(99)));
}

TEST_F(BadDays, ManyRunsOnOneDayAreOneSighting) {
  lose({3});
  for (int runs = 0; runs < 3; ++runs) mirror();
  lose({});
  EXPECT_THAT(next_day().added, ElementsAre(page(3)));
}

TEST_F(BadDays, AWeeklyJobInFreshClonesTakesASecondLook) {
  lose({3});
  mirror();
  lose({});
  clone();
  rig.clock->advance(6 * 24h);
  EXPECT_THAT(next_day().added, ElementsAre(page(3)));
}

TEST_F(BadDays, OneNameThatComesBackBringsTheOthers) {
  lose({1, 2, 3, 4, 5, 6, 7});
  for (int day = 0; day < 10; ++day) next_day();
  lose({});
  const Report report = next_day();
  EXPECT_THAT(report.added, SizeIs(7));
  EXPECT_EQ(report.dead_links, 12U);
  EXPECT_EQ(report.unchecked, 0U);
}

TEST_F(BadDays, MissedTurnsAreMadeUpForThoughAnotherJobRanMeanwhile) {
  lose({3});
  mirror();
  next_day();
  lose({});
  rig.clock->advance(6 * 24h);
  const Job crawl = std::exchange(job, {.names = {page(0)}});
  mirror();
  job = crawl;
  EXPECT_THAT(mirror().added, ElementsAre(page(3)));
}

TEST_F(BadDays, AQuietDayInAFreshCloneAsksForASixthOfTheOldDeadLinks) {
  lose({});
  mirror();
  rig.clock->advance(7 * 24h);
  std::size_t requests = 0;
  for (int day = 0; day < 6; ++day) {
    clone();
    next_day();
    requests += rig.requests();
  }
  EXPECT_EQ(requests, 6 * 2 + 12U);
}

TEST_F(BadDays, ADeadNameThatNothingLinksToIsForgottenInTime) {
  lose({});
  mirror();
  next_day();
  add_site(20);
  next_day();
  EXPECT_THAT(files().at(".devknowledge/names"), ::testing::Not(HasSubstr("dead")));
}

// Each seed has its own three bad days, and its own way to run the job.
struct Replay : Folder, ::testing::WithParamInterface<unsigned> {
  // Pages form a tree, so one that is missing hides the links to those below it.
  void add_page() {
    const std::string name = page(pages_made++);
    const std::string link = "[new](https://" + name.substr(name.find('/') + 1) + ")\n";
    any_page().second += link;
    site[name] = pages_made % 10 == 0 ? "[dead](/d/no/" + std::to_string(pages_made) + ")\n" : "";
    site[name] += "Text.\n";
  }

  std::pair<const std::string, std::string>& any_page() {
    return *std::next(site.begin(), static_cast<std::ptrdiff_t>(random() % site.size()));
  }

  void publish(bool is_bad_day) {
    for (const auto& [name, text] : site) {
      rig.service.add(name, text);
      if (is_bad_day && name != root && random() % 100 < 15) rig.service.remove(name);
    }
  }

  void expect_folder_is_site() const {
    std::map<std::string, std::string> wanted;
    for (const auto& [name, text] : site) wanted[name.substr(name.find('/') + 1) + ".md"] = text;
    auto saved = files();
    saved.erase(".devknowledge/names");
    EXPECT_EQ(saved, wanted);
  }

  std::mt19937 random{GetParam()};
  std::map<std::string, std::string> site{{root, ""}};
  int pages_made = 0;
};

TEST_P(Replay, TheFolderIsRightAfterEveryHealthyDayOfThirty) {
  const unsigned seed = GetParam();
  const std::set<unsigned> bad_days{seed * 3, seed * 3 + 1, seed * 6 + 2};
  job.prune = seed % 2 == 0;
  const bool in_fresh_clones = seed >= 2;
  for (int i = 0; i < 60; ++i) add_page();
  for (unsigned day = 0; day < 30; ++day) {
    SCOPED_TRACE(day);
    add_page();
    for (int edits = 0; edits < 10; ++edits) any_page().second += "Edited.\n";
    publish(bad_days.contains(day));
    if (in_fresh_clones) clone();
    const Report report = next_day();
    if (bad_days.contains(day)) continue;
    EXPECT_TRUE(report.status.ok()) << report.status;
    expect_folder_is_site();
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, Replay, ::testing::Range(0U, 4U));

}  // namespace
}  // namespace devknowledge::mirror
