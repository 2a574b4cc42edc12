#include <coroutine>
#include <future>
#include <thread>

#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

struct Detached {
  struct promise_type {
    static Detached get_return_object() { return {}; }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { std::abort(); }
  };
};

Detached count_pages(const Client& client, int times, std::promise<int> done) {
  int found = 0;
  for (int i = 0; i < times; ++i) {
    const Result<Document> page =
        co_await client.get_async(page_name(0), CallOptions().timeout(std::chrono::hours::max()));
    found += page.ok() ? 1 : 0;
  }
  done.set_value(found);
}

TEST(Async, ALongChainOfReadyAwaitsDoesNotGrowTheStack) {
  const Rig rig;
  std::promise<int> done;
  std::future<int> found = done.get_future();
  // Dropped on this thread, so that its loop has ended before the process does.
  const Client client(rig.options);
  count_pages(client, 20'000, std::move(done));
  EXPECT_EQ(found.get(), 20'000);
}

TEST(Async, ThenTakesAMoveOnlyCallbackAndTheResultIsTakenOnce) {
  const Rig rig;
  const Client client(rig.options);
  std::promise<std::string> done;
  std::future<std::string> name = done.get_future();
  Future<Document> page = client.get_async(page_name(3));
  page.then(
      [promise = std::move(done)](Result<Document> got) mutable { promise.set_value(got->name); });
  EXPECT_EQ(name.get(), page_name(3));
  EXPECT_THAT(page.get(), FailsWith(StatusCode::FailedPrecondition));
}

TEST(Async, BlockingInsideACallbackIsAnError) {
  const Rig rig(5, {.latency = 1s});
  rig.clock->pause();
  const Client client(rig.options);
  std::vector<Status> errors;
  client.get_async(page_name(0)).then([&](Result<Document> /*page*/) {
    errors = {client.get(page_name(1)).status(), client.batch_get(page_names(2)).at(1).status(),
              client.search("widget").begin()->status()};
    client.batch_get_each(page_names(1), [&](Result<Document> page, const Progress&) {
      errors.push_back(page.status());
    });
    errors.push_back(client.get_async(page_name(4)).get().status());
  });
  rig.clock->advance(5s);
  EXPECT_THAT(errors,
              ::testing::AllOf(SizeIs(5), Each(::testing::Property(
                                              &Status::code, StatusCode::FailedPrecondition))));
  EXPECT_EQ(rig.requests(), 2U);
}

TEST(Async, DroppingTheClientCancelsWhatIsPending) {
  const Rig rig(5, {.latency = 1s});
  rig.clock->pause();
  std::optional<Client> client(rig.options);
  Future<Document> page = client->get_async(page_name(0));
  auto pages = client->search_documents_async("widget");
  client.reset();
  EXPECT_TRUE(page.ready());
  EXPECT_THAT(page.get(), FailsWith(StatusCode::Cancelled));
  EXPECT_THAT(pages.get(), FailsWith(StatusCode::Cancelled));
}

TEST(Async, TheLastClientCanBeDroppedInsideACallback) {
  for (int round = 0; round < 20; ++round) {
    const Rig rig(5, {.latency = 1s});
    rig.clock->pause();
    std::optional<Client> client(rig.options);
    rig.service.script(Fault::stall());
    Future<Answer> other = client->answer_async("widget");
    rig.clock->advance({});
    client->get_async(page_name(0)).then([&](Result<Document> /*page*/) { client.reset(); });
    rig.clock->advance(1s);
    EXPECT_THAT(other.get(), FailsWith(StatusCode::Cancelled));
  }
}

TEST(Async, TheLastClientCanBeDroppedByAnObserverDuringABlockingCall) {
  for (const bool thread_started : {false, true}) {
    Rig rig(5, {.latency = 1s});
    std::optional<Client> client;
    std::atomic<bool> armed = false;
    rig.options.observer = make_logger([&](std::string_view /*line*/) {
      if (armed) client.reset();
    });
    client.emplace(rig.options);
    if (thread_started) static_cast<void>(client->get_async(page_name(0)).get());
    rig.clock->advance({});
    armed = true;
    EXPECT_THAT(client->search_documents("widget").value(), Each(IsOk()));
    EXPECT_FALSE(client);
  }
}

TEST(Async, TheLastClientCanBeDroppedByItsTokenCallback) {
  Rig rig(1);
  std::optional<Client> client;
  std::promise<void> started;
  rig.options.credentials = Credentials::token_callback([&]() -> Result<AccessToken> {
    started.get_future().wait();
    client.reset();
    return AccessToken{"test-token"};
  });
  client.emplace(rig.options);
  Future<Document> page = client->get_async(page_name(0));
  started.set_value();
  EXPECT_THAT(page.get(), FailsWith(StatusCode::Cancelled));
}

// A coroutine that its owner may destroy.
struct Owned {
  struct promise_type : Detached::promise_type {
    Owned get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
  };
  std::coroutine_handle<> handle;
};

Owned note_resumption(Future<int>& future, bool& resumed) {
  static_cast<void>(co_await future);
  resumed = true;
}

TEST(Async, ACoroutineThatIsDestroyedWhileItWaitsIsNotResumed) {
  const Promise<int> promise;
  Future<int> future = promise.future();
  bool resumed = false;
  note_resumption(future, resumed).handle.destroy();
  promise.set(1);
  EXPECT_FALSE(resumed);
}

TEST(Async, APromiseThatIsDroppedCancelsItsFuture) {
  std::optional<Promise<int>> promise(std::in_place);
  std::optional<Promise<int>> copy = promise;
  Future<int> future = promise->future();
  promise.reset();
  EXPECT_FALSE(future.ready());
  Status status;
  future.then([&status](const Result<int>& result) { status = result.status(); });
  copy.reset();
  EXPECT_EQ(status.code(), StatusCode::Cancelled);
  EXPECT_THAT(status.message(), HasSubstr("promise"));

  Future<int> orphan = Promise<int>().future();
  EXPECT_THAT(orphan.get(), FailsWith(StatusCode::Cancelled));
}

TEST(Async, APromiseHasOneResultAndOneFuture) {
  const Promise<std::string> promise;
  Future<std::string> first = promise.future();
  Future<std::string> second = promise.future();
  promise.set("one");
  promise.set("two");
  EXPECT_EQ(first.get().value(), "one");
  EXPECT_THAT(second.get(), FailsWith(StatusCode::FailedPrecondition));
}

TEST(Async, ACallbackThatThrowsIsReportedAndSparesOtherCalls) {
  const Rig rig(2, {.latency = 1s});
  rig.clock->pause();
  const Client client(rig.options);
  const auto unchecked = [](const Result<Document>& page) { static_cast<void>(page.value()); };
  ::testing::internal::CaptureStderr();
  client.get_async("h.test/absent").then(unchecked);
  Future<Document>().then(unchecked);
  Future<SearchPage> other = client.search_page_async("widget");
  rig.clock->advance(5s);
  EXPECT_THAT(::testing::internal::GetCapturedStderr(),
              ::testing::AllOf(HasSubstr("devknowledge: A callback threw: NOT_FOUND"),
                               HasSubstr("A callback threw: FAILED_PRECONDITION")));
  EXPECT_THAT(other.get(), IsOk());
}

TEST(Async, AnObserverThatThrowsFailsNoCall) {
  Rig rig;
  rig.options.observer =
      make_logger([](std::string_view /*line*/) { throw std::runtime_error("disk full"); });
  ::testing::internal::CaptureStderr();
  EXPECT_THAT(Client(rig.options).get(page_name(0)), IsOk());
  EXPECT_EQ(::testing::internal::GetCapturedStderr(),
            "devknowledge: An observer threw: disk full.\n");
}

TEST(Async, AnObserverOrAPolicyThatThrowsCostsOnlyItsOwnWork) {
  struct Thrower : Observer {
    std::shared_ptr<void> capture_context() override { throw std::runtime_error("context"); }
    void on_call_start(const CallStartEvent& /*event*/) override {
      throw std::runtime_error("start");
    }
    void on_call_end(const CallEndEvent& /*event*/) override { throw std::runtime_error("end"); }
  };
  Rig rig;
  rig.options.observer = std::make_shared<Thrower>();
  rig.options.retry = [](const RetryState&) -> std::optional<Duration> {
    throw std::runtime_error("policy");
  };
  rig.service.script(Fault::error(StatusCode::Unavailable));
  const Client client(rig.options);
  EXPECT_THAT(client.get(page_name(0)), FailsWith(StatusCode::Unavailable));
  EXPECT_THAT(client.get(page_name(0)), IsOk());
}

TEST(Cancel, ReachesEveryPhaseAndSparesOtherCalls) {
  for (const Fault& fault : {Fault::stall(), Fault::error(StatusCode::Unavailable), Fault()}) {
    Rig rig;
    rig.options.quota->search = 1;
    rig.clock->pause();
    const Client client(rig.options);
    if (fault.kind == Fault::Kind::None) static_cast<void>(client.search_page("spends the quota"));
    rig.service.script(fault);
    std::stop_source source;
    auto search = client.search_page_async("widget", CallOptions().stop_token(source.get_token()));
    rig.clock->advance(100ms);
    EXPECT_FALSE(search.ready());
    auto other = client.get_async(page_name(0));
    source.request_stop();
    EXPECT_EQ(search.get().status().stop_reason(), StopReason::Cancelled);
    EXPECT_THAT(other.get(), IsOk());
    rig.clock->advance(10min);
    EXPECT_THAT(rig.times<SearchQuery>(), SizeIs(1));
  }
}

TEST(Cancel, ACallThatIsOverBeforeItStartsSendsNothing) {
  const Rig rig;
  const Client client(rig.options);
  std::stop_source source;
  source.request_stop();
  EXPECT_THAT(client.get(page_name(0), CallOptions().stop_token(source.get_token())),
              FailsWith(StatusCode::Cancelled));
  EXPECT_THAT(client.get(page_name(0), CallOptions().timeout(-1s)),
              FailsWith(StatusCode::DeadlineExceeded));
  EXPECT_EQ(rig.requests(), 0U);
}

TEST(Async, CallsShareADeadlineAndWaitForLeavesTheResult) {
  Rig rig;
  rig.clock->pause();
  rig.service.script(Fault::stall(), 9);
  const Client client(rig.options);
  const auto options = CallOptions().deadline(client.clock().now() + 5s).timeout(1h);
  Future<Document> first = client.get_async(page_name(0), options);
  EXPECT_FALSE(first.wait_for(1ms));
  rig.clock->advance(3s);
  Future<SearchPage> second = client.search_page_async("widget", options);
  rig.clock->advance(2s);
  ASSERT_TRUE(first.wait_for(60s) && second.wait_for(60s));
  EXPECT_THAT(first.get(), FailsWith(StatusCode::DeadlineExceeded));
  EXPECT_THAT(second.get(), FailsWith(StatusCode::DeadlineExceeded));
}

}  // namespace
}  // namespace devknowledge::test
