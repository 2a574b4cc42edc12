// The library beside a plain client, on everyday loads and on loads drawn at random.

#include <iostream>
#include <sstream>

#include "support/plain_loads.hpp"
#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

double in_seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

Duration time_allowed(const LoadOutcome& plain) { return plain.took * 3 / 2 + 3s; }

std::size_t failed_only_by(const LoadOutcome& library, const LoadOutcome& plain) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < plain.served.size(); ++i) {
    if (plain.served[i] && !library.served[i]) ++count;
  }
  return count;
}

TEST(PlainClient, EverydayLoadsKeepTheContract) {
  for (auto [name, load] : everyday_loads()) {
    for (const bool has_store : {false, true}) {
      load.has_store = has_store;
      const LoadOutcome library = through_library(load);
      EXPECT_LE(in_seconds(library.took), in_seconds(time_allowed(through_plain_client(load))))
          << name;
      EXPECT_EQ(library.failed(), 0U) << name;
    }
  }
}

TEST(PlainClient, CallsWithTheirOwnPoliciesShareRequests) {
  EXPECT_LE(through_library({.fan_out = 60, .own_policies = true}).request_times.size(), 4U);
}

TEST(PlainClient, ARaisedQuotaIsUsedWhateverTheLatency) {
  LoadOutcome library = through_library(
      {.rounds = 18'000, .work = 1667us, .waits = false, .latency = 1s, .limit = 6000});
  std::sort(library.waits.begin(), library.waits.end());
  EXPECT_LT(library.waits.at(9000), 1100ms);
}

TEST(PlainClient, AllThatALargerQuotaAllowsGoesAtOnce) {
  for (const bool has_key : {true, false}) {
    const Load load{.method = Load::Method::Search,
                    .fan_out = 300,
                    .latency = 1s,
                    .timeout = 1500ms,
                    .has_key = has_key,
                    .limit = 300};
    EXPECT_EQ(through_library(load).failed(), 0U);
  }
}

TEST(PlainClient, ANeighbourOnTheAddressCostsOnlyItsOwnMinute) {
  const auto stated =
      Fault::error({StatusCode::ResourceExhausted,
                    "Too many.",
                    {.metadata = {{"quota_limit_value", "20"}, {"quota_unit", "1/min/{ip}"}}}});
  for (const Fault& refusal : {bare_refusal(), stated}) {
    const Load load{.method = Load::Method::Search,
                    .rounds = 2160,
                    .work = 3333ms,
                    .waits = false,
                    .timeout = 45s,
                    .has_key = false,
                    .limit = 9999,
                    .fault = outage(10min, 1min, refusal)};
    EXPECT_LE(through_library(load).failed(), through_plain_client(load).failed());
  }
}

TEST(PlainClient, AHangingPageCostsItsNeighboursOneTimeout) {
  for (const std::size_t hanging : {0U, 1U, 10U, 19U}) {
    LoadOutcome library =
        through_library({.fan_out = 20, .fault = on_page(hanging, Fault::stall())});
    std::sort(library.waits.begin(), library.waits.end());
    EXPECT_EQ(library.failed(), 1U);
    EXPECT_LT(library.waits.at(18), 31s);
  }
}

TEST(PlainClient, AListUnderWayOutlastsAnOutage) {
  for (const Fault& fault : {Fault::error(StatusCode::Unavailable), Fault::drop(), Fault::stall(),
                             Fault::error(StatusCode::Internal)}) {
    for (const auto& [start, length] : {std::pair<Duration, Duration>(20s, 25s), {40ms, 5min}}) {
      const LoadOutcome library = through_library(
          {.method = Load::Method::List, .list_size = 5000, .fault = outage(start, length, fault)});
      // A 500 is not retried, so it ends the names that were asked for alone before the proof.
      EXPECT_LE(library.failed(), fault.status.code() == StatusCode::Internal ? 3U : 0U);
    }
  }
}

TEST(PlainClient, AListGetsThroughAServiceThatFailsHalfOfItsRequests) {
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const Load load{.method = Load::Method::List, .list_size = 1500, .fault = at_random(0.5, seed)};
    EXPECT_LE(through_library(load).failed(), 1500U * 6 / 100);
  }
}

enum class Trouble { None, OneRefusal, Blip, BrokenPage, Flaky };

struct DrawnLoad {
  Load load;
  Trouble trouble = Trouble::None;
  std::size_t broken_page = 0;

  explicit DrawnLoad(unsigned seed) : random_(seed) {
    load.seed = seed;
    draw_calls();
    draw_setting();
    draw_trouble();
  }

  std::string describe() const {
    std::ostringstream out;
    out << "seed " << load.seed << ": " << load.callers << " callers, " << load.rounds
        << " rounds of " << load.fan_out << ' '
        << std::array{"gets", "lists", "searches"}.at(static_cast<std::size_t>(load.method))
        << " of " << load.list_size << (load.waits ? "" : " not awaited") << ", work "
        << load.work / 1ms << " ms +-" << load.work_spread << ", latency " << load.latency / 1ms
        << " ms, limit " << load.limit << ", dead " << load.dead_share << ", trouble "
        << static_cast<int>(trouble) << (load.has_key ? "" : ", no key")
        << (load.has_store ? ", store" : "");
    if (load.timeout != Duration::max()) out << ", timeout " << load.timeout / 1ms << " ms";
    return out.str();
  }

 private:
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return std::data(choices)[random_() % choices.size()];
  }
  bool one_in(unsigned count) { return random_() % count == 0; }
  std::size_t up_to(std::size_t most) { return 1 + random_() % std::max<std::size_t>(most, 1); }

  // Most of them come near the limit, and one in five may go beyond it.
  void draw_calls() {
    using enum Load::Method;
    load.limit = one_of({20, 100, 100, 100, 300});
    const auto requests = static_cast<std::size_t>(load.limit) * (one_in(5) ? 2U : 1U);
    load.method = one_of({Get, Get, Get, List, Search});
    load.callers = one_of<std::size_t>({1, 1, 1, 2, 3, 4, 8});
    load.fan_out = one_of<std::size_t>({1, 1, 1, 2, 3, 5, 12, 30});
    if (load.method == List) {
      load.fan_out = up_to(2);
      load.list_size = up_to(one_of<std::size_t>({20, 100, requests * 20}) / load.callers);
    }
    const std::size_t per_round = load.callers * load.fan_out * ((load.list_size + 19) / 20);
    load.rounds =
        one_in(2) ? up_to(requests / per_round) : std::max<std::size_t>(requests / per_round, 1);
    load.work = one_of<Duration>({0ms, 1ms, 30ms, 30ms, 100ms, 300ms, 700ms, 2s}) * up_to(4) / 2;
    load.work_spread = one_of({0.0, 0.0, 0.2, 0.5});
    load.waits = !one_in(6);
  }

  void draw_setting() {
    load.latency = one_of<Duration>({1ms, 20ms, 50ms, 50ms, 150ms, 400ms, 1s});
    if (one_in(3)) load.timeout = load.latency * one_of({3, 5, 40}) + one_of<Duration>({50ms, 2s});
    load.has_key = !one_in(4);
    load.has_store = one_in(4);
    load.own_policies = one_in(4);
    if (one_in(5)) load.dead_share = 0.02;
  }

  void draw_trouble() {
    using enum Trouble;
    trouble = one_of({None, None, None, None, None, None, OneRefusal, Blip, BrokenPage, Flaky});
    broken_page = up_to(load.results()) - 1;
    const Fault unavailable = Fault::error(StatusCode::Unavailable);
    if (trouble == OneRefusal)
      load.fault = on_request_number(static_cast<int>(up_to(9)), bare_refusal());
    if (trouble == Blip) load.fault = outage(100ms * up_to(30), 1s * up_to(8), unavailable);
    if (trouble == BrokenPage)
      load.fault = on_page(broken_page, Fault::error(StatusCode::Internal));
    if (trouble == Flaky) load.fault = at_random(0.05, load.seed);
  }

  std::mt19937 random_;
};

// A slot is held from the request until a minute after its reply.
bool fits_the_quota(const Load& load, const LoadOutcome& plain) {
  return busiest(plain.request_times, 1min + load.latency) <= static_cast<std::size_t>(load.limit);
}

// Without a timeout, only a broken page may fail, whatever else goes wrong for a while.
void expect_only_own_failures(const DrawnLoad& drawn, const LoadOutcome& library) {
  for (std::size_t i = 0; i < library.served.size(); ++i) {
    const bool broken = drawn.trouble == Trouble::BrokenPage && i == drawn.broken_page;
    ASSERT_TRUE(library.served[i] || broken) << "result " << i;
  }
}

// DEVKNOWLEDGE_RANDOM_LOADS sets their number.
TEST(PlainClient, RandomLoadsKeepTheContract) {
  const char* wanted = std::getenv("DEVKNOWLEDGE_RANDOM_LOADS");
  const auto count = static_cast<unsigned>(wanted != nullptr ? std::stoi(wanted) : 300);
  unsigned compared = 0;
  unsigned slow = 0;
  for (unsigned seed = 1; seed <= count; ++seed) {
    const DrawnLoad drawn(seed);
    const Load& load = drawn.load;
    SCOPED_TRACE(drawn.describe());
    const LoadOutcome library = through_library(load);
    const LoadOutcome plain = through_plain_client(load);
    ASSERT_EQ(library.waits.size(), plain.waits.size());
    const bool fits = fits_the_quota(load, plain);
    if (load.has_key && drawn.trouble != Trouble::OneRefusal) {
      EXPECT_EQ(library.refusals, 0U);
    }
    if (load.timeout == Duration::max() && (fits || load.has_key))
      expect_only_own_failures(drawn, library);
    // A plain client loses a whole batch to one dead name, so it has not done the same work.
    const bool same_work = load.method != Load::Method::List || plain.failed() == 0;
    if (!fits || !same_work || drawn.trouble != Trouble::None) continue;
    ++compared;
    EXPECT_EQ(failed_only_by(library, plain), 0U);
    EXPECT_LE(in_seconds(library.took), in_seconds(time_allowed(plain) * 2));
    if (library.took <= time_allowed(plain)) continue;
    ++slow;
    std::cout << drawn.describe() << ": " << in_seconds(library.took) << " s against "
              << in_seconds(plain.took) << " s\n";
  }
  std::cout << compared << " of " << count << " loads were timed, and " << slow << " were slow\n";
  EXPECT_GT(compared, count / 3);
  EXPECT_LE(slow, compared / 100);
}

}  // namespace
}  // namespace devknowledge::test
