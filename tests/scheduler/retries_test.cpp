#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

std::string error_body(int http, const std::string& details = "") {
  return R"({"error":{"code":)" + std::to_string(http) + R"(,"message":"No.","details":[)" +
         details + "]}}";
}

TEST(Retries, PermanentErrorsGetOneAttempt) {
  for (const int http : {400, 401, 403, 404, 409, 500, 501}) {
    const Rig rig;
    rig.service.script(raw(http, error_body(http)), 9);
    const Status status = Client(rig.options).get(page_name(0)).status();
    EXPECT_EQ(status.code(), code_from_http(http));
    EXPECT_EQ(status.http_status(), http);
    EXPECT_EQ(status.stop_reason(), StopReason::Permanent);
    EXPECT_THAT(rig.times(), ElementsAre(0s)) << http;
  }
}

TEST(Retries, PassingFaultsGetFiveAttemptsAtExactInstants) {
  for (const Fault& fault : {raw(503, error_body(503)), raw(504, error_body(504)),
                             raw(502, "<html>"), Fault::drop(), Fault::cut_off()}) {
    Rig rig;
    rig.options.random = [] { return 0.5; };
    rig.service.script(fault, 9);
    const Status status = Client(rig.options).get(page_name(0)).status();
    EXPECT_THAT(rig.times(), ElementsAre(0s, 1500ms, 4s, 8500ms, 17s));
    EXPECT_EQ(status.attempts(), 5);
    EXPECT_EQ(status.stop_reason(), StopReason::AttemptsSpent);
  }
}

TEST(Retries, ATimedOutAttemptEarnsALongerOne) {
  const Rig rig;
  rig.service.script(Fault::stall(), 2);
  EXPECT_THAT(Client(rig.options).get(page_name(0)), IsOk());
  EXPECT_THAT(rig.times(), ElementsAre(0s, 30s + 1s, 31s + 45s + 2s));
}

TEST(Retries, A504EarnsALongerAttemptToo) {
  const Rig rig;
  rig.service.script(raw(504, ""));
  rig.service.script(Fault::delay(40s));
  EXPECT_THAT(Client(rig.options).get(page_name(0)), IsOk());
  EXPECT_EQ(rig.clock->elapsed(), 41s);
}

TEST(Retries, ARateLimitWithoutDetailsIsRetriedPastTwoWindows) {
  const Rig rig;
  rig.service.script(raw(429, ""), 99);
  EXPECT_THAT(Client(rig.options).get(page_name(0)), FailsWith(StatusCode::ResourceExhausted));
  EXPECT_THAT(rig.times(), ElementsAre(0s, 1s, 3s, 7s, 15s, 31s, 63s, 95s, 127s));
}

TEST(Retries, EveryFormOfHintIsTheLeastWait) {
  // The fake clock starts at 2027-01-15T12:00:00Z, which is 1800014400.
  const std::string window =
      R"({"@type":"x.ErrorInfo","reason":"RATE_LIMIT_EXCEEDED","metadata":{"window_start_time":"1800014380"}})";
  const std::vector<std::pair<Fault, Duration>> cases{
      {raw(503, "", {{"retry-after", "7"}}), 7s},
      {raw(429, "", {{"retry-after", "Fri, 15 Jan 2027 12:00:09 GMT"}}), 9s},
      {raw(503, "",
           {{"retry-after", "Fri, 15 Jan 2027 13:00:04 GMT"},
            {"date", "Fri, 15 Jan 2027 13:00:00 GMT"}}),
       4s},
      {raw(429, "", {{"retry-after-ms", "2500"}}), 2500ms},
      {raw(429, error_body(429, R"({"@type":"x.RetryInfo","retryDelay":"45.5s"})")), 45500ms},
      {raw(429, error_body(429, window)), 41s},
      {raw(403, error_body(403, window)), 41s},
      {raw(503, "", {{"retry-after", "0"}}), 1s},
      {raw(503, "", {{"retry-after", "-5"}}), 1s},
      {raw(503, "", {{"retry-after", "soon"}}), 1s},
      {raw(503, "", {{"retry-after", "Thu, 01 Jan 1970 00:00:01 GMT"}}), 1s}};
  for (const auto& [fault, wait] : cases) {
    const Rig rig;
    rig.service.script(fault);
    EXPECT_THAT(Client(rig.options).get(page_name(0)), IsOk());
    EXPECT_THAT(rig.times(), ElementsAre(0s, wait)) << fault.response.body;
  }
}

TEST(Retries, AnAnswerThatMayHaveRunIsRepeatedOnce) {
  for (const auto& [fault, times] :
       {std::pair(Fault::drop(), std::vector<Duration>{0s, 1s}),
        {Fault::stall(), {0s, 61s}},
        {Fault::error(StatusCode::Unavailable), {0s, 1s, 3s, 7s, 15s}}}) {
    const Rig rig;
    rig.service.script(fault, 9);
    EXPECT_FALSE(Client(rig.options).answer("widget").ok());
    EXPECT_EQ(rig.times(), times);
  }
}

TEST(Retries, APolicyIsSetForAClientOrForACall) {
  Rig rig;
  rig.options.retry = [](const RetryState& state) -> std::optional<Duration> {
    if (state.status.code() != StatusCode::Internal || state.attempts == 3) return std::nullopt;
    return 10ms;
  };
  rig.service.script(Fault::error(StatusCode::Internal), 9);
  const Client client(rig.options);
  EXPECT_EQ(client.get(page_name(0)).status().attempts(), 3);
  EXPECT_EQ(client.get(page_name(0), CallOptions().retry(no_retry)).status().attempts(), 1);
  EXPECT_THAT(rig.times(), ElementsAre(0s, 10ms, 20ms, 20ms));
}

TEST(Retries, OnlyAPolicyThatAsksForItRepeatsAnAnswerMoreThanOnce) {
  const RetryPolicy unaware = [](const RetryState& state) {
    return state.attempts < 5 ? std::optional<Duration>(1s) : std::nullopt;
  };
  const RetryPolicy wrapped = [](const RetryState& state) {
    return ExponentialBackoff{.max_costly_attempts = 3}(state);
  };
  const RetryPolicy aware = [&](const RetryState& state) {
    state.max_costly_attempts = 4;
    return unaware(state);
  };
  for (const auto& [policy, requests] : {std::pair(unaware, 2U), {wrapped, 3U}, {aware, 4U}}) {
    const Rig rig;
    rig.service.script(Fault::drop(), 9);
    EXPECT_FALSE(Client(rig.options).answer("widget", CallOptions().retry(policy)).ok());
    EXPECT_EQ(rig.requests(), requests);
  }
}

TEST(Retries, EachCallsPolicyIsAskedOnceForEachFailureAndEachWaitIsObserved) {
  for (const std::size_t calls : {1U, 2U, 10U}) {
    Rig rig(10, {.latency = 50ms});
    rig.clock->pause();
    rig.service.script(raw(503, ""), 999);
    std::vector<std::vector<int>> asked(calls);
    const Client client(rig.options);
    for (std::size_t i = 0; i < calls; ++i) {
      const auto policy = [&asked, i](const RetryState& state) {
        asked[i].push_back(state.attempts);
        return ExponentialBackoff()(state);
      };
      client.get_async(page_name(i), CallOptions().retry(policy)).then([](const Result<Document>&) {
      });
    }
    rig.clock->advance(1h);
    EXPECT_THAT(asked, Each(ElementsAre(1, 2, 3, 4, 5)));
    EXPECT_EQ(client.stats().retries, calls * 4);
  }
}

TEST(Retries, CallsForOnePageKeepTheirOwnPolicies) {
  const Rig rig(1, {.latency = 50ms});
  rig.clock->pause();
  rig.service.script(raw(503, ""));
  const Client client(rig.options);
  auto hasty = client.get_async(page_name(0), CallOptions().retry(no_retry));
  auto patient = client.get_async(page_name(0));
  rig.clock->advance(2s);
  EXPECT_THAT(hasty.get(), FailsWith(StatusCode::Unavailable));
  EXPECT_THAT(patient.get(), IsOk());
  EXPECT_EQ(rig.requests(), 2U);
}

TEST(Retries, ACallMayComeBackToAPageThatAnotherStillWaitsFor) {
  const Rig rig(4, {.latency = 50ms});
  rig.clock->pause();
  rig.service.script(raw(503, ""));
  rig.service.script(Fault::delay(2s));
  const Client client(rig.options);
  auto hasty = client.batch_get_async(page_names(4), CallOptions().retry(no_retry));
  auto patient = client.batch_get_async(page_names(4));
  rig.clock->advance(1min);
  EXPECT_THAT(hasty.get().value(), Each(IsOk()));
  EXPECT_THAT(patient.get().value(), Each(IsOk()));
}

TEST(Retries, AfterItsLastTryACallFailsAtOnceWithTheLastCause) {
  const Rig rig;
  rig.service.script(raw(503, error_body(503)), 9);
  const Status status = Client(rig.options).get(page_name(0), CallOptions().timeout(5s)).status();
  EXPECT_EQ(rig.clock->elapsed(), 4950ms);
  EXPECT_EQ(status.code(), StatusCode::DeadlineExceeded);
  EXPECT_EQ(status.stop_reason(), StopReason::Deadline);
  EXPECT_EQ(status.http_status(), 503);
  EXPECT_EQ(status.attempts(), 4);
}

TEST(Tokens, AreRefreshedEarlyWithoutHoldingUpACall) {
  Rig rig(5, {.token = ""});
  std::atomic<int> issued = 0;
  rig.options.credentials = Credentials::token_callback([&]() -> Result<AccessToken> {
    return AccessToken{"token-" + std::to_string(++issued), rig.clock->wall_time() + 1h};
  });
  const Client client(rig.options);
  std::vector<std::string> used;
  for (const Duration wait : {0min, 50min, 8min, 0min}) {
    rig.clock->advance(wait);
    EXPECT_THAT(client.get(page_name(used.size())), IsOk());
    used.push_back(rig.service.requests().back().headers.at(0).second);
  }
  EXPECT_THAT(used,
              ElementsAre("Bearer token-1", "Bearer token-1", "Bearer token-1", "Bearer token-2"));
}

}  // namespace
}  // namespace devknowledge::test
