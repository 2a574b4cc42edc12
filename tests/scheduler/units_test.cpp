// The scheduler's decisions, each without a client.

#include <gmock/gmock.h>

#include <deque>
#include <numeric>
#include <random>

#include "devknowledge/detail/quota/headroom.hpp"
#include "devknowledge/detail/runtime/loop.hpp"
#include "devknowledge/detail/scheduler/bad_name_search.hpp"
#include "devknowledge/detail/scheduler/fetch_table.hpp"
#include "devknowledge/detail/scheduler/service_health.hpp"

namespace devknowledge::detail {
namespace {

using namespace std::chrono_literals;

TEST(BadNameSearch, EndsByAskingForTheBadNameAloneAfterAtMostSixProbes) {
  std::vector<int> batch(20);
  std::iota(batch.begin(), batch.end(), 0);
  for (const int bad : batch) {
    BadNameSearch<int> search(batch, StatusCode::NotFound);
    int probes = 1;
    for (auto probe = search.take_probe(); probe != std::vector{bad}; probe = search.take_probe()) {
      ASSERT_LT(probes++, 6);
      if (std::count(probe.begin(), probe.end(), bad) > 0) search = {probe, search.symptom()};
    }
  }
}

TEST(Headroom, NeverOverflowsTheWindowOrMakesARequestWaitLongerThanTheLoosestGap) {
  const Headroom headroom(100, 60s);
  std::mt19937 random(1);
  std::deque<Duration> taken;
  Duration now{};
  for (int request = 0; request < 3000; ++request) {
    if (random() % 50 == 0) now += 1s * (random() % 40);
    std::erase_if(taken, [now](Duration time) { return time + 60s <= now; });
    const auto frees_in = [&](int k) { return taken[static_cast<std::size_t>(k)] + 60s - now; };
    const Pace pace{random() % 2 == 0 ? Pace::Sparse : Pace::Steady};
    const int used = static_cast<int>(taken.size());
    const Duration wait =
        headroom.wait(pace, used, frees_in, taken.empty() ? now : now - taken.back());
    ASSERT_LE(wait, 2s);
    ASSERT_TRUE(wait <= 0s || used >= headroom.always_free(pace));
    now += std::max(wait, Duration());
    ASSERT_TRUE(used < 100 || taken.front() + 60s <= now);
    taken.push_back(now);
  }
}

TEST(FetchQueue, InteractiveFetchesGoFirstAndListsTakeTurns) {
  const auto lane = std::make_shared<Lane>(Lane{{}, true});
  FetchQueue queue;
  const auto add = [&](const std::string& keys, Flow flow) {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const auto fetch = std::make_shared<Fetch>();
      fetch->key = keys[i];
      fetch->lane = lane;
      fetch->rank = queue.next_rank(flow, i);
      queue.add(*fetch);
    }
  };
  add("abc", Flow::List);
  add("123", Flow::Backlog);
  add("XY", Flow::Interactive);
  std::string order;
  for (const auto& fetch : queue.all()) order += fetch->key;
  EXPECT_EQ(order, "XYa1b2c3");
  EXPECT_EQ(queue.last_interactive()->key + queue.first_bulk()->key, "Ya");
}

TEST(FetchTable, AWaiterThatComesBackForAFreshCopyDoesNotTakeThePlaceOfItsOldFetch) {
  const auto clock = std::make_shared<Clock>();
  Loop loop(clock, nullptr);
  Monitor monitor(nullptr);
  StoreLink no_store(loop, monitor, nullptr);
  Cache cache({}, "scope", loop, monitor, no_store);
  FetchQueue queue;
  FetchTable table(queue, cache, *clock);
  const auto wait_for_page = [&](CacheMode mode) {
    const auto call = std::make_shared<ClientCall>(ClientCall{
        .query = DocumentsQuery(), .options = CallOptions().cache(mode), .items = {{"page"}}});
    return table.add(call, 0, queue.next_rank(Flow::Interactive, 0));
  };
  const auto returning = wait_for_page(CacheMode::Refresh);
  const auto staying = wait_for_page(CacheMode::Use);
  const auto old_fetch = staying->fetch->shared_from_this();

  table.step_back(*returning);
  table.move(*old_fetch, Fetch::State::Sent);
  table.join(returning);
  table.move(*old_fetch, Fetch::State::Queued);

  EXPECT_EQ(queue.all(), (Fetches{old_fetch, returning->fetch->shared_from_this()}));
}

TEST(ServiceHealth, OnlyNamesThatFailAloneOrTheControlProveAnOutage) {
  const FailedAttempt failure{
      {StatusCode::Unavailable, "", {.origin = Origin::Service}}, {}, {}, 0};
  ServiceHealth health;
  for (int i = 0; i < 12; ++i) health.failed(failure);
  EXPECT_TRUE(health.in_doubt() && !health.is_down());
  for (const char* key : {"a", "b", "c", "d", "e"}) health.failed_alone(key);
  EXPECT_TRUE(health.is_down());
  health.passed(DocumentsQuery(), "good");
  EXPECT_FALSE(health.is_down());
  EXPECT_NE(health.next_test(), nullptr);
  EXPECT_EQ(health.next_test(), nullptr);
  health.control_failed();
  EXPECT_TRUE(health.is_down());
  health.answered();
  EXPECT_FALSE(health.in_doubt());
}

}  // namespace
}  // namespace devknowledge::detail
