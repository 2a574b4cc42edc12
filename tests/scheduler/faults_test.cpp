// A failure stays with its cause: a page, the service or the link.

#include <list>
#include <set>

#include "support/rig.hpp"
#include "support/traffic.hpp"

namespace devknowledge::test {
namespace {

void break_pages(const Rig& rig, const std::set<std::string>& broken, const Fault& fault) {
  rig.service.on_request([=](const Query& query) {
    for (const std::string& name : std::get<DocumentsQuery>(query).names) {
      if (broken.contains(name)) return fault;
    }
    return Fault();
  });
}

void expect_only_these_fail(const std::vector<Result<Document>>& pages,
                            const std::set<std::string>& broken) {
  for (std::size_t i = 0; i < pages.size(); ++i) {
    const Status& status = pages[i].status();
    ASSERT_EQ(status.details().resource_name, broken.contains(page_name(i)) ? page_name(i) : "")
        << status.message();
    ASSERT_EQ(pages[i].ok(), !broken.contains(page_name(i))) << i << status.message();
    ASSERT_TRUE(status.ok() || scope_of(status) == Scope::Document);
  }
}

TEST(BadPages, OneFailsAloneAndIsNamed) {
  for (const Fault& fault :
       {Fault::error(StatusCode::Internal), Fault::error(StatusCode::Unavailable),
        raw(200, "{\"documents\":7"), Fault::cut_off(), Fault::stall()}) {
    for (const std::size_t count : {2U, 20U, 200U}) {
      for (const std::size_t bad : {std::size_t{0}, count / 3, count - 1}) {
        const Rig rig(count, {.latency = 50ms});
        break_pages(rig, {page_name(bad)}, fault);
        expect_only_these_fail(Client(rig.options).batch_get(page_names(count)), {page_name(bad)});
        // Each name of a batch that hangs is asked for alone, which saves their time.
        EXPECT_LE(rig.requests(), count / 20 + (fault.kind == Fault::Kind::Stall ? 25 : 16));
      }
    }
  }
}

TEST(BadPages, ARunOfThemIsNotAnOutage) {
  const Rig rig(400, {.latency = 50ms});
  const std::vector<std::string> run = page_names(60, 100);
  break_pages(rig, {run.begin(), run.end()}, Fault::error(StatusCode::Internal));
  std::vector<Result<Document>> pages;
  Client(rig.options).batch_get_each(page_names(400), [&](Result<Document> page, const Progress&) {
    pages.push_back(std::move(page));
  });
  expect_only_these_fail(pages, {run.begin(), run.end()});
}

TEST(BadPages, DoNotFailANeighbourThatAsksForNoRetry) {
  const Rig rig(20, {.latency = 50ms});
  break_pages(rig, {page_name(7)}, Fault::error(StatusCode::Unavailable));
  expect_only_these_fail(
      Client(rig.options).batch_get(page_names(20), CallOptions().retry(no_retry)), {page_name(7)});
}

TEST(BadPages, ThatAreTooLargeOnlyTogetherAllArrive) {
  const Rig rig(60, {.latency = 50ms});
  rig.service.on_request([](const Query& query) {
    if (std::get<DocumentsQuery>(query).names.size() <= 6) return Fault();
    return Fault::error({StatusCode::OutOfRange, "Too large.", {.origin = Origin::ReplyLimit}});
  });
  expect_only_these_fail(Client(rig.options).batch_get(page_names(60)), {});
  EXPECT_LE(rig.requests(), 50U);
}

TEST(Outages, CostALongListFewRequestsAndLittleTime) {
  for (const StatusCode code : {StatusCode::Unavailable, StatusCode::Internal}) {
    for (const bool streamed : {false, true}) {
      Rig rig(0, {.latency = 50ms});
      rig.options.random = [jitter = std::mt19937(1)]() mutable {
        return static_cast<double>(jitter() % 1000) / 1000;
      };
      rig.service.script(Fault::error(code), 9999);
      const Client client(rig.options);
      std::size_t failed = 0;
      const auto count = [&](const Result<Document>& page, const Progress&) {
        failed += page.status().code() == code ? 1U : 0U;
      };
      if (streamed) {
        client.batch_get_each(page_names(20'000), count);
      } else {
        for (const Result<Document>& page : client.batch_get(page_names(20'000))) count(page, {});
      }
      EXPECT_EQ(failed, 20'000U);
      // The clock may run ahead of the thread that streams, whose last parts then start late.
      EXPECT_LT(rig.requests(), streamed ? 40U : 23U);
      EXPECT_LT(rig.clock->elapsed(), streamed ? 60s : 21s);
    }
  }
}

TEST(Outages, AServiceThatHangsFromTheStartCostsALongListFewRequests) {
  const Rig rig(0, {.latency = 50ms});
  rig.service.script(Fault::stall(), 9999);
  EXPECT_THAT(Client(rig.options).batch_get(page_names(1000)),
              Each(FailsWith(StatusCode::DeadlineExceeded)));
  EXPECT_LT(rig.requests(), 24U);
  EXPECT_LT(rig.clock->elapsed(), 9min);
}

TEST(Outages, AreProbedOneRequestAtATimeAndEachCallKeepsItsPolicy) {
  const Rig rig(1, {.latency = 50ms});
  rig.clock->pause();
  rig.service.on_request(
      [&](const Query&) { return rig.clock->elapsed() < 60s ? raw(503, "") : Fault(); });
  const Client client(rig.options);
  const CallOptions patient = CallOptions().retry(ExponentialBackoff{.max_attempts = 20});
  Latencies usual_calls;
  Latencies patient_calls;
  for (const std::string& query : page_names(20)) {
    usual_calls.time(client.search_page_async(query), *rig.clock);
    patient_calls.time(client.search_page_async(query + " widget", patient), *rig.clock);
  }
  rig.clock->advance(59s);
  EXPECT_EQ(usual_calls.failed(), 20U);
  const std::vector<Duration> times = rig.times();
  ASSERT_LT(times.size(), 40U + 12U);
  EXPECT_EQ(busiest({times.begin() + 40, times.end()}, 50ms), 1U);
  rig.clock->advance(1h);
  EXPECT_EQ(patient_calls.count() - patient_calls.failed(), 20U);
  EXPECT_LT(patient_calls.seconds_at(100), 60 + 32);
}

TEST(Outages, ABlipCostsAListLittleMoreThanItsFailedRequests) {
  const Rig rig(900, {.latency = 50ms});
  rig.service.on_request(
      [&](const Query&) { return rig.clock->elapsed() < 5s ? raw(503, "") : Fault(); });
  EXPECT_THAT(Client(rig.options).batch_get(page_names(900)), Each(IsOk()));
  EXPECT_LE(rig.requests(), 45U + 12U + 8U);
}

TEST(Outages, LiveTrafficRecoversAtOnceAfterALongStall) {
  const Rig rig(400, {.latency = 50ms});
  rig.clock->pause();
  rig.service.on_request(
      [&](const Query&) { return rig.clock->elapsed() < 200s ? Fault::stall() : Fault(); });
  const Client client(rig.options);
  Latencies afterwards;
  Duration last_result{};
  play(*rig.clock, random_arrivals(1, 210s, 1), [&](std::size_t i) {
    const bool is_back = rig.clock->elapsed() >= 200s;
    Future<Document> page = client.get_async(page_name(i));
    if (is_back) return afterwards.time(std::move(page), *rig.clock);
    page.then([&](const Result<Document>&) { last_result = rig.clock->elapsed(); });
  });
  EXPECT_EQ(afterwards.failed(), 0U);
  EXPECT_LT(afterwards.seconds_at(100), 3);
  EXPECT_LT(last_result, 200s + 50s);
}

TEST(Outages, AListRecoversWithinOneStepAfterALongStall) {
  for (const Duration stall : {100s, 150s, 190s}) {
    Rig rig(1000, {.latency = 50ms});
    rig.options.retry = ExponentialBackoff{.max_attempts = 20};
    rig.service.on_request(
        [&](const Query&) { return rig.clock->elapsed() < stall ? Fault::stall() : Fault(); });
    EXPECT_THAT(Client(rig.options).batch_get(page_names(1000)), Each(IsOk()));
    const std::vector<Duration> times = rig.times();
    EXPECT_LE(*std::lower_bound(times.begin(), times.end(), stall), stall + 32s);
  }
}

TEST(Outages, OneHintToComeBackIsNotOne) {
  const Rig rig(1500, {.latency = 50ms});
  rig.service.script(raw(503, "", {{"retry-after", "1"}}));
  const Progress end = Client(rig.options)
                           .batch_get_each(
                               page_names(1500), [](const Result<Document>&, const Progress&) {},
                               CallOptions().retry(no_retry));
  EXPECT_EQ(end.failed, 20U);
}

TEST(Outages, AStreamThatIsUnderWayOutlastsFiveMinutesButNotTen) {
  for (const Duration length : {5min, 10min}) {
    const Rig rig(3000, {.latency = 50ms});
    rig.service.on_request([&](const Query&) {
      const Duration now = rig.clock->elapsed();
      return now >= 10s && now < 10s + length ? raw(503, "") : Fault();
    });
    const Progress end =
        Client(rig.options)
            .batch_get_each(page_names(3000), [](const Result<Document>&, const Progress&) {});
    EXPECT_EQ(end.failed == 0, length == 5min);
    EXPECT_LT(rig.clock->elapsed(), 8min);
    EXPECT_LT(rig.requests(), 150U + 50U);
  }
}

TEST(Outages, OnceKnownLetExpiredCopiesServeAtOnceUntilTheServiceIsBack) {
  Rig rig(3, {.latency = 50ms});
  rig.options.cache.serve_stale_for = 24h;
  const Client client(rig.options);
  EXPECT_THAT(client.batch_get(page_names(3)), Each(IsOk()));
  rig.clock->advance(2h);
  rig.service.on_request([](const Query&) { return raw(503, ""); });
  EXPECT_TRUE(client.get(page_name(0)).stale());
  rig.clock->pause();
  for (const std::string& name : page_names(3)) {
    auto page = client.get_async(name);
    rig.clock->advance({});
    ASSERT_TRUE(page.ready());
    EXPECT_TRUE(page.get().stale());
  }
  rig.service.on_request(nullptr);
  rig.clock->advance(10s);
  rig.clock->resume();
  const Result<Document> page = client.get(page_name(2));
  EXPECT_TRUE(page.ok() && !page.stale());
}

TEST(LastTry, FitsIntoTheTimeThatIsLeft) {
  for (int jitter = 0; jitter < 10; ++jitter) {
    Rig rig(1, {.latency = 300ms});
    rig.options.random = [jitter] { return jitter / 10.0; };
    rig.service.script(raw(503, ""));
    EXPECT_THAT(Client(rig.options).get(page_name(0), CallOptions().timeout(2s)), IsOk());
  }
}

TEST(LastTry, IsNeverEarlierThanTheServersHint) {
  const Rig rig(1, {.latency = 300ms});
  rig.service.script(raw(503, "", {{"retry-after", "2"}}));
  EXPECT_THAT(Client(rig.options).get(page_name(0), CallOptions().timeout(2s)),
              FailsWith(StatusCode::DeadlineExceeded));
  EXPECT_THAT(rig.times(), ElementsAre(0s));
}

// Carries replies at 250 kbit/s: all at once, or one after another as an HTTP/2 server may.
class SlowLink final : public Transport {
 public:
  SlowLink(const testing::FakeService& service, Runtime& runtime, bool in_turn)
      : service_(service), runtime_(runtime), in_turn_(in_turn) {}

  Capabilities capabilities() const override { return {.name = "slow"}; }

  Pending send(const Attempt& attempt, std::function<void(Outcome)> done) override {
    auto transfer = std::make_unique<Transfer>(*this);
    transfer->reply = service_.serve(attempt.query, attempt.headers).reply;
    transfer->size = std::get<DocumentsQuery>(attempt.query).names.size() * 40'000;
    transfer->on_progress = attempt.on_progress;
    transfer->done = std::move(done);
    if (!tick_) tick();
    return transfer;
  }

 private:
  struct Transfer final : Operation {
    explicit Transfer(SlowLink& owner) : link(owner) { link.transfers_.push_back(this); }
    ~Transfer() override { link.transfers_.remove(this); }
    SlowLink& link;
    Result<Reply> reply = Reply();
    std::size_t size = 0;
    std::size_t received = 0;
    std::function<void(std::size_t)> on_progress;
    std::function<void(Outcome)> done;
  };

  void tick() {
    tick_ = runtime_.at(runtime_.clock().now() + 100ms, [this] {
      if (transfers_.empty()) return tick_.reset();
      Transfer& transfer = *transfers_.front();
      if (!in_turn_) transfers_.splice(transfers_.end(), transfers_, transfers_.begin());
      transfer.received += 3125;
      transfer.on_progress(transfer.received);
      tick();
      if (transfer.received >= transfer.size)
        std::exchange(transfer.done, nullptr)({transfer.reply});
    });
  }

  testing::FakeService service_;
  Runtime& runtime_;
  bool in_turn_;
  std::list<Transfer*> transfers_;
  Pending tick_;
};

TEST(SlowLinks, NoTransferIsThrownAwayAndFewerGoAtOnce) {
  for (const bool in_turn : {false, true}) {
    Rig rig(480);
    rig.options.transport = [&](Runtime& runtime,
                                const Connection&) -> Result<std::unique_ptr<Transport>> {
      return std::make_unique<SlowLink>(rig.service, runtime, in_turn);
    };
    EXPECT_THAT(Client(rig.options).batch_get(page_names(480)), Each(IsOk()));
    const std::vector<Duration> times = rig.times();
    ASSERT_THAT(times, SizeIs(24));
    EXPECT_EQ(busiest({times.begin() + 12, times.end()}, 20s), 1U);
  }
}

}  // namespace
}  // namespace devknowledge::test
