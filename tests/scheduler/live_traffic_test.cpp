// Calls that arrive one by one, within the default quota and beyond it.

#include <list>

#include "support/memory_store.hpp"
#include "support/rig.hpp"
#include "support/traffic.hpp"

namespace devknowledge::test {
namespace {

class LiveTraffic : public ::testing::Test {
 protected:
  LiveTraffic() { rig.clock->pause(); }

  void play_gets(const Client& client, const std::vector<Duration>& times,
                 const CallOptions& options = {}) {
    play(*rig.clock, times,
         [&](std::size_t i) { singles.time(client.get_async(page_name(i), options), *rig.clock); });
    EXPECT_EQ(singles.count(), times.size());
  }

  void start_list(const Client& client, std::size_t count, const CallOptions& options = {}) {
    lists.time(client.batch_get_async(page_names(count, 6000), options), *rig.clock);
  }

  void TearDown() override {
    for (const auto& request : rig.service.requests())
      ASSERT_NE(request.status.code(), StatusCode::ResourceExhausted);
  }

  Rig rig{11'000, {.latency = 50ms}};
  Latencies singles;
  Latencies lists;
};

class LiveTrafficAt : public LiveTraffic, public ::testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(Rates, LiveTrafficAt, ::testing::Values(3, 10, 25));

TEST_P(LiveTrafficAt, NoGetStallsOrFails) {
  play_gets(Client(rig.options), random_arrivals(GetParam(), 200s, 1), CallOptions().timeout(5s));
  EXPECT_EQ(singles.failed(), 0U);
  EXPECT_LT(singles.seconds_at(99), 1.0);
}

TEST_F(LiveTraffic, AQuietClientSendsAtOnce) {
  play_gets(Client(rig.options), random_arrivals(0.5, 600s, 1));
  EXPECT_LE(singles.seconds_at(100), 0.1);
}

TEST_F(LiveTraffic, ALoopOfBlockingGetsSoonStopsWaitingForCompany) {
  rig.clock->resume();
  const Client client(rig.options);
  for (const std::string& name : page_names(100)) EXPECT_THAT(client.get(name), IsOk());
  EXPECT_LE(rig.clock->elapsed(), 5s + 1s);
}

TEST_F(LiveTraffic, EachNewClientOnAStoreSendsAtOnce) {
  rig.clock->resume();
  rig.options.store = std::make_shared<MemoryStore>(rig.clock);
  for (const std::string& name : page_names(90)) EXPECT_THAT(Client(rig.options).get(name), IsOk());
  EXPECT_EQ(rig.clock->elapsed(), 90 * 50ms);
}

TEST_F(LiveTraffic, CallsAtAFixedRateAreNotTakenForALoop) {
  for (const Duration gap : {550ms, 500ms, 330ms, 280ms}) {
    std::vector<Duration> times;
    for (Duration time{}; time < 130s; time += gap) times.push_back(time);
    Latencies latencies;
    const Client client(rig.options);
    play(*rig.clock, times,
         [&](std::size_t i) { latencies.time(client.get_async(page_name(i)), *rig.clock); });
    EXPECT_LT(latencies.seconds_at(100), 1.0);
  }
}

TEST_F(LiveTraffic, AListThatFitsStillLeavesRoomForCallsThatKeepComing) {
  const Client client(rig.options);
  play(*rig.clock, random_arrivals(1, 90s, 1), [&](std::size_t i) {
    if (i == 30) start_list(client, 1300);
    singles.time(client.get_async(page_name(i)), *rig.clock);
  });
  EXPECT_LT(singles.seconds_at(100), 3);
}

TEST_F(LiveTraffic, AStreamedListThatFitsGoesAtOnceAfterAFewGets) {
  rig.clock->resume();
  const Client client(rig.options);
  for (const std::string& name : page_names(5)) EXPECT_THAT(client.get(name), IsOk());
  const auto ignore = [](const Result<Document>&, const Progress&) {};
  EXPECT_EQ(client.batch_get_each(page_names(1800, 5), ignore).failed, 0U);
  EXPECT_LT(rig.clock->elapsed(), 3s);
}

TEST_F(LiveTraffic, HeadroomGivesWayToADeadline) {
  play_gets(Client(rig.options), random_arrivals(5, 8s, 1), CallOptions().timeout(300ms));
  EXPECT_EQ(singles.failed(), 0U);
}

TEST_F(LiveTraffic, GetsPassALongListWhichStillEndsInTime) {
  const Client client(rig.options);
  start_list(client, 5000);
  play_gets(client, random_arrivals(1, 130s, 1));
  EXPECT_LT(singles.seconds_at(99), 2.2);
  EXPECT_LT(lists.seconds_at(100), 130);
}

TEST_F(LiveTraffic, AListLeavesHeavyTrafficItsPace) {
  const Client client(rig.options);
  play(*rig.clock, random_arrivals(20, 200s, 1), [&](std::size_t i) {
    if (i == 600) start_list(client, 1000);
    singles.time(client.get_async(page_name(i)), *rig.clock);
  });
  EXPECT_LT(singles.seconds_at(99), 1.5);
  EXPECT_LT(lists.seconds_at(100), 120);
}

TEST_F(LiveTraffic, AListOf917TakesUnderASecond) {
  const Client client(rig.options);
  start_list(client, 917);
  rig.clock->advance(1s);
  EXPECT_EQ(lists.count(), 1U);
  EXPECT_EQ(rig.requests(), 46U);
}

TEST_F(LiveTraffic, AListThatFitsTheQuotaGoesAtOnce) {
  const Client client(rig.options);
  start_list(client, 2000);
  rig.clock->advance(1s);
  EXPECT_EQ(lists.count(), 1U);
}

TEST_F(LiveTraffic, ACallerCanSayWhoGoesFirst) {
  rig.options.quota->documents = 1;
  const Client client(rig.options);
  auto spends_the_quota = client.get_async(page_name(99));
  rig.clock->advance(1s);
  auto prefetch = client.get_async(page_name(0), CallOptions().priority(Priority::Bulk));
  start_list(client, 40, CallOptions().priority(Priority::Interactive));
  rig.clock->advance(150s);
  EXPECT_EQ(lists.count(), 1U);
  EXPECT_FALSE(prefetch.ready());
}

TEST_F(LiveTraffic, SearchesPassABulkOfSearches) {
  const Client client(rig.options);
  for (const std::string& query : page_names(400))
    lists.time(client.search_page_async("p7 " + query.substr(18)), *rig.clock);
  std::vector<Duration> times;
  for (Duration time = 15s; time < 200s; time += 3100ms) times.push_back(time);
  play(*rig.clock, times, [&](std::size_t i) {
    singles.time(client.search_page_async("q" + std::to_string(i)), *rig.clock);
  });
  EXPECT_LT(singles.seconds_at(99), 2.2);
  EXPECT_EQ(lists.count() - lists.failed(), 400U);
}

TEST_F(LiveTraffic, BeyondTheQuotaAShortListWaitsNoLongerThanAGet) {
  const Client client(rig.options);
  play(*rig.clock, random_arrivals(40, 120s, 1), [&](std::size_t i) {
    if (i == 3000) start_list(client, 20);
    singles.time(client.get_async(page_name(i)), *rig.clock);
  });
  EXPECT_LT(lists.seconds_at(100), singles.seconds_at(99));
}

TEST_F(LiveTraffic, BeyondTheQuotaALongListStillMoves) {
  const Client client(rig.options);
  play(*rig.clock, random_arrivals(40, 120s, 1), [&](std::size_t i) {
    if (i == 3000) start_list(client, 200);
    singles.time(client.get_async(page_name(i)), *rig.clock);
  });
  EXPECT_LT(lists.seconds_at(100), 30);
}

TEST_F(LiveTraffic, ACallThatCannotMakeItsTimeoutFailsWhenItArrives) {
  const Client client(rig.options);
  Latencies failures;
  const std::vector<Duration> times = random_arrivals(45, 130s, 1);
  play(*rig.clock, times, [&](std::size_t i) {
    client.get_async(page_name(i), CallOptions().timeout(5s))
        .then([&, start = rig.clock->now()](const Result<Document>& page) {
          (page ? singles : failures).add(rig.clock->now() - start, page.status());
        });
  });
  EXPECT_GT(singles.count(), 4000U);
  EXPECT_EQ(failures.seconds_at(95), 0);
}

TEST_F(LiveTraffic, AGetPassesAnotherProcesssListOnOneStore) {
  rig.options.store = std::make_shared<MemoryStore>(rig.clock);
  const Client mirror(rig.options);
  start_list(mirror, 5000);
  std::list<Client> processes;
  std::vector<Duration> times;
  for (Duration time = 3s; time < 120s; time += 4700ms) times.push_back(time);
  play(*rig.clock, times, [&](std::size_t i) {
    singles.time(processes.emplace_back(rig.options).get_async(page_name(i)), *rig.clock);
  });
  EXPECT_LT(singles.seconds_at(100), 2.6);
  EXPECT_LT(lists.seconds_at(100), 170);
}

TEST_F(LiveTraffic, ProcessesOnOneStoreTakeTurns) {
  rig.options.store = std::make_shared<MemoryStore>(rig.clock);
  std::vector<Client> processes;
  processes.reserve(5);
  while (processes.size() < 5) processes.emplace_back(rig.options);
  std::mt19937 random(1);
  play(*rig.clock, random_arrivals(10, 200s, 1), [&](std::size_t i) {
    singles.time(processes[random() % 5].get_async(page_name(i)), *rig.clock);
  });
  EXPECT_LT(singles.seconds_at(99), 4);
}

}  // namespace
}  // namespace devknowledge::test
