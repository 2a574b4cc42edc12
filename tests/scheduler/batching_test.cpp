#include <atomic>
#include <functional>
#include <random>
#include <set>

#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

constexpr auto none = [](std::size_t /*index*/) { return false; };

TEST(Batching, AListGoesInFullBatchesAndItsTailDoesNotWait) {
  const Rig rig(45, {.latency = 50ms});
  expect_pages(page_names(45), Client(rig.options).batch_get(page_names(45)), none);
  EXPECT_THAT(rig.times(), ElementsAre(0s, 0s, 0s));
}

TEST(Batching, LoneCallsLeaveAtOnceEvenAfterABurst) {
  const Rig rig(50, {.latency = 50ms});
  rig.clock->pause();
  const Client client(rig.options);
  auto first = client.get_async(page_name(0));
  rig.clock->advance({});
  std::vector<Future<Document>> burst;
  for (const std::string& name : page_names(9, 1)) burst.push_back(client.get_async(name));
  rig.clock->advance(100ms);
  rig.clock->resume();
  for (const std::string& name : page_names(2, 10)) EXPECT_THAT(client.get(name), IsOk());
  EXPECT_THAT(rig.times(), ElementsAre(0ms, 5ms, 100ms, 150ms));
}

TEST(Batching, SixtyFourIndependentCallersFillTheirBatches) {
  const Rig rig(917, {.latency = 50ms});
  rig.clock->pause();
  const Client client(rig.options);
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> delivered = 0;
  std::function<void()> take_one = [&] {
    const std::size_t number = next++;
    if (number >= 917) return;
    client.get_async(page_name(number)).then([&, number](Result<Document> page) {
      if (page && page->name == page_name(number)) ++delivered;
      take_one();
    });
  };
  for (int caller = 0; caller < 64; ++caller) take_one();
  rig.clock->advance(2s);
  EXPECT_EQ(delivered, 917U);
  EXPECT_LE(rig.requests(), 48U);
}

TEST(Batching, AStalledRequestHoldsOthersOnlyBriefly) {
  const Rig rig;
  rig.clock->pause();
  rig.service.script(Fault::stall());
  const Client client(rig.options);
  auto stalled = client.get_async(page_name(0));
  rig.clock->advance({});
  auto patient = client.get_async(page_name(1));
  rig.clock->advance(1s);
  auto hurried = client.get_async(page_name(2), CallOptions().timeout(40ms));
  rig.clock->advance(1s);
  EXPECT_THAT(rig.times(), ElementsAre(0ms, 5ms, 1s));
}

TEST(Batching, WaitersShareAFetchAndKeepTheirOwnTimeouts) {
  const Rig rig(50, {.latency = 300ms});
  rig.clock->pause();
  const Client client(rig.options);
  auto hasty = client.batch_get_async(page_names(3), CallOptions().timeout(50ms));
  rig.clock->advance({});
  auto patient = client.get_async(page_name(1), CallOptions().timeout(5s));
  rig.clock->advance(50ms);
  EXPECT_THAT(hasty.get().value(), Each(FailsWith(StatusCode::DeadlineExceeded)));
  rig.clock->advance(250ms);
  EXPECT_THAT(patient.get(), IsOk());
  EXPECT_EQ(rig.requests(), 1U);
  rig.clock->resume();
  EXPECT_THAT(client.get(page_name(0)), IsOk());
}

// F66
TEST(Batching, AFreshCopyNeverComesFromARequestThatHadAlreadyLeft) {
  for (const CacheMode mode : {CacheMode::Refresh, CacheMode::Bypass}) {
    const Rig rig(1, {.latency = 50ms});
    rig.clock->pause();
    rig.service.script(Fault::delay(1s));
    const Client client(rig.options);
    auto older = client.get_async(page_name(0));
    rig.clock->advance(10ms);
    rig.service.add(page_name(0), "Edited.");
    auto fresh = client.get_async(page_name(0), CallOptions().cache(mode));
    rig.clock->advance(2s);
    EXPECT_EQ(older.get().value().content, page_text(page_name(0)));
    EXPECT_EQ(fresh.get().value().content, "Edited.");
    EXPECT_EQ(client.get(page_name(0)).value().content == "Edited.", mode == CacheMode::Refresh);
  }
}

TEST(Batching, EqualSearchesShareARequestUnlessBatchingIsOff) {
  for (const bool batching : {true, false}) {
    Rig rig(5, {.latency = 1s});
    rig.options.batching = batching;
    rig.clock->pause();
    const Client client(rig.options);
    auto first = client.search_page_async("widget");
    auto second = client.search_page_async("widget");
    rig.clock->advance(1s);
    EXPECT_EQ(first.get().value(), second.get().value());
    EXPECT_EQ(rig.requests(), batching ? 1U : 2U);
  }
}

TEST(Batching, RepliesAreMatchedByName) {
  const Rig rig;
  rig.service.script(raw(200, R"({"documents":[{"name":"documents/h.test/p2","title":"two"},
    {"name":"documents/h.test/other"},{"name":"documents/h.test/p0","title":"zero"}]})"));
  const Client client(rig.options);
  const auto pages = client.batch_get(page_names(3));
  EXPECT_EQ(pages[0].value().title + pages[1].value().title + pages[2].value().title,
            "zeroPagetwo");
  rig.service.script(raw(200, R"({"name":"documents/h.test/other"})"));
  EXPECT_THAT(client.get(page_name(9)), FailsWith(StatusCode::Internal));
}

TEST(MissingNames, EachNameGetsItsOwnResultInOrder) {
  const Rig rig;
  std::vector<std::string> names = page_names(45);
  names[7] = names[33] = "documents/h.test/gone";
  names[33] += "-too";
  names[40] = names[2];
  expect_pages(names, Client(rig.options).batch_get(names),
               [](std::size_t i) { return i == 7 || i == 33; });
  EXPECT_LE(rig.requests(), 16U);
}

TEST(MissingNames, AListOfOnlyDeadNamesCostsLittleMoreThanOneEach) {
  for (const std::size_t count : {20U, 21U, 25U, 30U, 39U, 40U, 60U, 100U, 300U}) {
    const Rig rig(0, {.latency = 50ms});
    EXPECT_THAT(Client(rig.options).batch_get(page_names(count)),
                Each(FailsWith(StatusCode::NotFound)));
    EXPECT_LE(rig.requests(), count * 13 / 10) << count;
  }
}

TEST(MissingNames, TwoPercentOfAThousandStayInBudget) {
  for (const unsigned seed : {1U, 2U, 3U}) {
    for (const bool named : {false, true}) {
      const Rig rig(1000, {.latency = 50ms, .name_missing = named});
      std::set<std::size_t> dead;
      for (std::mt19937 random(seed); dead.size() < 20;) dead.insert(random() % 1000);
      for (const std::size_t number : dead) rig.service.remove(page_name(number));
      const Client client(rig.options);
      expect_pages(page_names(1000), client.batch_get(page_names(1000)),
                   [&](std::size_t i) { return dead.contains(i); });
      EXPECT_LE(rig.requests(), named ? 80U : 170U) << seed;
      EXPECT_EQ(client.stats().refusals, 0U);
    }
  }
}

TEST(MissingNames, APageThatComesBackIsNotReportedMissing) {
  const Rig rig;
  rig.service.script(Fault::error(StatusCode::NotFound));
  expect_pages(page_names(20), Client(rig.options).batch_get(page_names(20)), none);
}

TEST(MissingNames, AnErrorMustNameExactlyOneWholeName) {
  for (const char* message : {"No documents/h.test/p1x here.", "documents/h.test/p1.html is gone",
                              "One of documents/h.test/p0, documents/h.test/p1 is gone."}) {
    const Rig rig;
    rig.service.script(Fault::error({StatusCode::NotFound, message}));
    expect_pages(page_names(3), Client(rig.options).batch_get(page_names(3)), none);
  }
}

TEST(MissingNames, ANameThatTheServiceFindsInvalidFailsAlone) {
  const Rig rig;
  rig.service.on_request([](const Query& query) {
    const auto& names = std::get<DocumentsQuery>(query).names;
    return std::count(names.begin(), names.end(), page_name(1))
               ? Fault::error(StatusCode::InvalidArgument)
               : Fault();
  });
  EXPECT_THAT(Client(rig.options).batch_get({page_name(0), page_name(1), "", page_name(2)}),
              ElementsAre(IsOk(), FailsWith(StatusCode::InvalidArgument),
                          FailsWith(StatusCode::InvalidArgument), IsOk()));
}

TEST(MissingNames, ARequestWideErrorIsNeverSplitOrCached) {
  for (const Fault& fault :
       {Fault::error({StatusCode::PermissionDenied, "Off.", {.reason = "SERVICE_DISABLED"}}),
        Fault::error({StatusCode::InvalidArgument, "Bad.", {.reason = "API_KEY_INVALID"}}),
        Fault::error(
            {StatusCode::InvalidArgument, "Bad.", {.field_violations = {{.field = "titel"}}}}),
        raw(404, "<html>Not found</html>")}) {
    const Rig rig;
    rig.service.script(fault);
    const Client client(rig.options);
    EXPECT_THAT(client.batch_get(page_names(20)),
                Each(::testing::Not(::testing::AnyOf(IsOk(), FailsWith(StatusCode::NotFound)))));
    EXPECT_EQ(rig.requests(), 1U);
    EXPECT_THAT(client.batch_get(page_names(20)), Each(IsOk()));
  }
}

TEST(MissingNames, AFrontEndThatRefusesOnePathFailsNoOtherCaller) {
  const Rig rig(5, {.latency = 50ms});
  rig.clock->pause();
  rig.service.script(raw(404, "<html>Not found</html>"));
  const Client client(rig.options);
  auto odd = client.get_async("h.test/a/../b");
  rig.clock->advance({});
  auto plain = client.get_async(page_name(0));
  rig.clock->advance(1s);
  EXPECT_THAT(odd.get(), FailsWith(StatusCode::Unimplemented));
  EXPECT_THAT(plain.get(), IsOk());
}

TEST(MissingNames, AMaskRefusedWithoutAReasonIsAppliedByTheClient) {
  const Rig rig;
  rig.service.on_request([](const Query& query) {
    const bool masked = !std::get<DocumentsQuery>(query).fields.empty();
    return masked ? Fault::error(StatusCode::InvalidArgument) : Fault();
  });
  const auto titles = BatchGetRequest(page_names(20)).fields(fields::document.title);
  for (const Result<Document>& page : Client(rig.options).batch_get(titles))
    EXPECT_EQ(page.value().title + page.value().content, "Page");
  EXPECT_EQ(rig.requests(), 2U);
}

TEST(MissingNames, FiveBadNamesAreNotABadMask) {
  const Rig rig;
  rig.service.on_request([bad = page_names(5)](const Query& query) {
    const auto& names = std::get<DocumentsQuery>(query).names;
    const bool holds_one =
        std::find_first_of(names.begin(), names.end(), bad.begin(), bad.end()) != names.end();
    return holds_one ? Fault::error(StatusCode::InvalidArgument) : Fault();
  });
  const auto pages =
      Client(rig.options).batch_get(BatchGetRequest(page_names(20)).fields(fields::document.title));
  for (std::size_t i = 0; i < pages.size(); ++i)
    EXPECT_THAT(pages[i], FailsWith(i < 5 ? StatusCode::InvalidArgument : StatusCode::Ok));
}

// As a user's own transport may be: it knows nothing of Origin.
class WithoutOrigins final : public Transport {
 public:
  explicit WithoutOrigins(std::unique_ptr<Transport> inner) : inner_(std::move(inner)) {}
  Capabilities capabilities() const override { return inner_->capabilities(); }
  Pending send(const Attempt& attempt, std::function<void(Outcome)> done) override {
    return inner_->send(attempt, [done = std::move(done)](Outcome outcome) {
      if (!outcome.reply) outcome.reply = Status(outcome.reply.status().code(), "No.");
      done(std::move(outcome));
    });
  }

 private:
  std::unique_ptr<Transport> inner_;
};

// F66
TEST(MissingNames, ANotFoundWithoutAnOriginIsStillOneNames) {
  Rig rig(19);
  rig.options.transport = [&rig](Runtime& runtime, const Connection& connection) {
    return Result<std::unique_ptr<Transport>>(
        std::make_unique<WithoutOrigins>(rig.service.transport()(runtime, connection).value()));
  };
  expect_pages(page_names(20), Client(rig.options).batch_get(page_names(20)),
               [](std::size_t i) { return i == 19; });
}

TEST(LongLists, StreamInOrderWithProgressAndLookOnlySoFarAhead) {
  const Rig rig(1000);
  rig.service.remove(page_name(500));
  const Client client(rig.options);
  std::vector<Result<Document>> results;
  const Progress total =
      client.batch_get_each(page_names(1000), [&](Result<Document> page, const Progress& now) {
        if (now.done == 1) {
          rig.clock->advance(10min);
          EXPECT_EQ(rig.requests(), 20U);
        }
        results.push_back(std::move(page));
        EXPECT_EQ(now.done, results.size());
      });
  expect_pages(page_names(1000), results, [](std::size_t i) { return i == 500; });
  EXPECT_EQ(total.failed, 1U);
  EXPECT_EQ(total.total, 1000U);
}

TEST(LongLists, ABadKeyDoesNotCostARequestForEveryBatch) {
  Rig rig(0, {.latency = 50ms});
  rig.options.credentials = Credentials::api_key("wrong-key");
  const Client client(rig.options);
  EXPECT_THAT(client.batch_get(page_names(2000)), Each(FailsWith(StatusCode::Unauthenticated)));
  EXPECT_LE(rig.requests(), 8U);
  EXPECT_EQ(
      client.batch_get_each(page_names(2000), [](Result<Document>, const Progress&) {}).failed,
      2000U);
  EXPECT_LE(rig.requests(), 8U + 21U);
}

}  // namespace
}  // namespace devknowledge::test
