#include "devknowledge/retry.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>
#include <set>
#include <thread>
#include <vector>

#include "devknowledge/testing/fake_clock.hpp"

namespace devknowledge {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

constexpr std::array every_jitter{Jitter::Added, Jitter::Full, Jitter::Equal, Jitter::Decorrelated};

TEST(Backoff, FollowsTheFormula) {
  const ExponentialBackoff backoff;
  std::vector<Duration> delays(7);
  for (int attempt = 0; Duration & delay : delays) delay = backoff.delay(attempt++, 0.25);
  EXPECT_THAT(delays, ElementsAre(1250ms, 2250ms, 4250ms, 8250ms, 16250ms, 32s, 32s));
}

TEST(Backoff, TakesEveryParameter) {
  const ExponentialBackoff backoff{
      .initial_delay = 10ms, .max_delay = 100ms, .multiplier = 3, .max_jitter = 4ms};
  EXPECT_EQ(backoff.delay(0, 0.5), 12ms);
  EXPECT_EQ(backoff.delay(2, 0.5), 92ms);
  EXPECT_EQ(backoff.delay(3, 0.5), 100ms);
}

TEST(Backoff, StaysBetweenZeroAndTheCapAtAnyAttempt) {
  for (ExponentialBackoff backoff :
       {ExponentialBackoff(), ExponentialBackoff{.initial_delay = 0s},
        ExponentialBackoff{.initial_delay = Duration::max(),
        .max_delay = Duration::max(),
        .max_jitter = Duration::max()},
        ExponentialBackoff{.multiplier = -2}, ExponentialBackoff{.multiplier = std::nan("")}}) {
    for (const Jitter jitter : every_jitter) {
      backoff.jitter = jitter;
      Duration delay{};
      for (int attempt = 0; attempt <= 10'000; ++attempt) {
        delay = backoff.delay(attempt, attempt % 7 == 0 ? 0 : 0.999, delay);
        ASSERT_TRUE(delay >= 0s && delay <= backoff.max_delay) << attempt;
      }
    }
  }
}

// The least and the most that a kind of jitter may wait, in seconds.
std::pair<double, double> bounds(const ExponentialBackoff& backoff, const RetryState& state) {
  const auto seconds = [](Duration time) { return std::chrono::duration<double>(time).count(); };
  const double first = seconds(backoff.initial_delay);
  const double cap = seconds(backoff.max_delay);
  const double step = std::min(cap, first * std::pow(backoff.multiplier, state.attempts - 1));
  if (backoff.jitter == Jitter::Full) return {0, step};
  if (backoff.jitter == Jitter::Equal) return {step / 2, step};
  if (backoff.jitter == Jitter::Added)
    return {step, std::min(cap, step + seconds(backoff.max_jitter))};
  return {std::min(cap, first), std::min(cap, 3 * std::max(first, seconds(state.previous_delay)))};
}

TEST(Backoff, EveryJitterKeepsToItsBoundsAndFillsThem) {
  std::mt19937 random(1);
  const auto any_time = [&random] { return 1ms * (1 + random() % 60'000); };
  for (const Jitter jitter : every_jitter) {
    for (int trial = 0; trial < 2000; ++trial) {
      const ExponentialBackoff backoff{.initial_delay = any_time(),
                                       .max_delay = any_time() * 10,
                                       .multiplier = 1 + static_cast<double>(random() % 30) / 10,
                                       .max_jitter = any_time(),
                                       .max_attempts = 10'000,
                                       .jitter = jitter};
      RetryState state{.status = {StatusCode::Unavailable, "down"},
                       .attempts = 1 + static_cast<int>(random() % (trial % 2 == 0 ? 5 : 5000)),
                       .previous_delay = any_time()};
      const auto wait_at = [&](double draw) {
        state.random = draw;
        return std::chrono::duration<double>(backoff(state).value()).count();
      };
      const auto [least, most] = bounds(backoff, state);
      ASSERT_NEAR(wait_at(0), least, 1e-6);
      ASSERT_NEAR(wait_at(1 - 1e-12), most, 1e-6);
      const double wait = wait_at(std::uniform_real_distribution()(random));
      ASSERT_TRUE(wait > least - 1e-6 && wait < most + 1e-6);

      const Duration hint = any_time();
      state.status = {StatusCode::Unavailable, "down", {.retry_after = hint}};
      state.time_left = trial % 3 == 0 ? any_time() : Duration::max();
      ASSERT_GE(backoff(state).value(), hint);
    }
  }
}

TEST(Backoff, AWaitForAHintHasJitterUnlessTheTimeoutForbidsIt) {
  for (const Jitter jitter : every_jitter) {
    const ExponentialBackoff backoff{.jitter = jitter};
    RetryState state{.status = {StatusCode::Unavailable, "down", {.retry_after = 40s}},
                     .random = 0.5};
    EXPECT_EQ(backoff(state), 40'500ms);
    state.time_left = 40'250ms;
    EXPECT_EQ(backoff(state), 40'200ms);
  }
}

TEST(Backoff, JitterIsNotRepeatedUnlessInjected) {
  std::set<double> draws;
  for (int i = 0; i < 20; ++i) draws.insert(detail::system_random());
  EXPECT_GT(draws.size(), 15U);
  EXPECT_GE(*draws.begin(), 0);
  EXPECT_LT(*draws.rbegin(), 1);
}

class RetryLoop : public ::testing::Test {
 protected:
  Status run(const Status& failure) {
    return retry(
        [&](Duration timeout) {
          times.push_back(clock->elapsed());
          timeouts.push_back(timeout);
          return failure;
        },
        options);
  }

  std::shared_ptr<testing::FakeClock> clock = std::make_shared<testing::FakeClock>();
  RetryOptions options{.clock = clock, .random = [] { return 0.5; }};
  std::vector<Duration> times;
  std::vector<Duration> timeouts;
};

TEST_F(RetryLoop, ReturnsTheFirstSuccess) {
  int calls = 0;
  const Result<int> result = retry(
      [&]() -> Result<int> {
        if (++calls < 3) return Status(StatusCode::Unavailable, "down");
        return 7;
      },
      options);
  EXPECT_EQ(result.value(), 7);
  EXPECT_EQ(clock->elapsed(), 4s);
}

TEST_F(RetryLoop, MakesFiveAttemptsAndSaysWhyItStopped) {
  const Status status = run({StatusCode::Unavailable, "down"});
  EXPECT_THAT(times, ElementsAre(0s, 1500ms, 4s, 8500ms, 17s));
  EXPECT_EQ(status.attempts(), 5);
  EXPECT_EQ(status.stop_reason(), StopReason::AttemptsSpent);
}

TEST_F(RetryLoop, RetryIfChangesOnlyWhatIsRetried) {
  options.policy = ExponentialBackoff{
      .retry_if = [](const Status& status) { return status.code() != StatusCode::Unavailable; }};
  EXPECT_EQ(run({StatusCode::Internal, "broken"}).attempts(), 5);
  EXPECT_THAT(times, ElementsAre(0s, 1500ms, 4s, 8500ms, 17s));
  EXPECT_EQ(run({StatusCode::Unavailable, "down"}).attempts(), 1);
  EXPECT_EQ(run({StatusCode::Internal, "broken", {.retry_after = 1h}}).attempts(), 1);
}

TEST_F(RetryLoop, TellsOfEachWaitAndDecorrelatesItFromTheLast) {
  std::vector<Duration> waits;
  options.policy = ExponentialBackoff{.jitter = Jitter::Decorrelated};
  options.on_retry = [&](const Status& failure, Duration wait) {
    waits.push_back(wait);
    EXPECT_EQ(failure.attempts(), std::ssize(waits));
  };
  EXPECT_EQ(run({StatusCode::Unavailable, "down"}).attempts(), 5);
  EXPECT_THAT(waits, ElementsAre(2s, 3500ms, 5750ms, 9125ms));
}

TEST_F(RetryLoop, RaisesTheTimeoutAfterEachDeadline) {
  EXPECT_EQ(run({StatusCode::DeadlineExceeded, "slow"}).code(), StatusCode::DeadlineExceeded);
  EXPECT_THAT(timeouts, ElementsAre(30s, 45s, 67500ms, 101250ms, 151875ms));
}

TEST_F(RetryLoop, LargestTimeoutsSaturate) {
  options.timeout = options.attempt_timeout = Duration::max();
  clock->advance(1h);
  EXPECT_EQ(run({StatusCode::DeadlineExceeded, "slow"}).attempts(), 5);
  EXPECT_GT(timeouts.back(), 24h);
}

TEST_F(RetryLoop, FitsALastTryAndThenFailsAtOnce) {
  options.timeout = 3s;
  const Status status = run({StatusCode::Unavailable, "down"});
  EXPECT_EQ(clock->elapsed(), 2950ms);
  EXPECT_THAT(timeouts, ElementsAre(3s, 1500ms, 50ms));
  EXPECT_EQ(status.stop_reason(), StopReason::Deadline);
  EXPECT_THAT(status.message(), ::testing::HasSubstr("down"));
}

TEST_F(RetryLoop, LeavesAnAbsurdHintToTheCaller) {
  const Status status = run({StatusCode::Unavailable, "down", {.retry_after = 2h}});
  EXPECT_EQ(status.attempts(), 1);
  EXPECT_EQ(status.retry_after(), 2h);
}

TEST_F(RetryLoop, AStopTokenEndsTheWait) {
  clock->pause();
  std::stop_source source;
  options.stop_token = source.get_token();
  std::jthread stopper;
  const Status status = retry(
      [&] {
        stopper = std::jthread([&] { source.request_stop(); });
        return Status(StatusCode::Unavailable, "down");
      },
      options);
  EXPECT_EQ(status.code(), StatusCode::Cancelled);
  EXPECT_EQ(status.attempts(), 1);
}

Duration until_midnight(const char* time) {
  return detail::until_quota_day_ends(parse_timestamp(time).value());
}

TEST(QuotaDay, EndsAtMidnightPacificAcrossClockChanges) {
  EXPECT_EQ(until_midnight("2027-01-15T12:00:00Z"), 20h);
  EXPECT_EQ(until_midnight("2027-07-15T06:59:00Z"), 1min);
  EXPECT_EQ(until_midnight("2027-03-14T08:00:00Z"), 23h);
  EXPECT_EQ(until_midnight("2027-11-07T07:00:00Z"), 25h);
  EXPECT_EQ(until_midnight("2027-12-31T23:00:00Z"), 9h);
}

TEST(RetryHint, IgnoresAWindowStartFromASkewedClock) {
  const auto hint = [](const char* start) {
    return detail::retry_hint(
        {StatusCode::ResourceExhausted, "", {.metadata = {{"window_start_time", start}}}},
        Timestamp(1000s));
  };
  EXPECT_EQ(hint("980"), 41s);
  EXPECT_EQ(hint("1010"), 61s);
  for (const char* start : {"900", "5000", "-5", "soon", "99999999999999999999999"}) {
    EXPECT_EQ(hint(start), std::nullopt) << start;
  }
}

}  // namespace
}  // namespace devknowledge
