#ifdef DEVKNOWLEDGE_TEST_BOOST
#include <boost/asio.hpp>
namespace net = boost::asio;
#define NET_VERSION BOOST_ASIO_VERSION
#else
#include <asio.hpp>
namespace net = asio;
#define NET_VERSION ASIO_VERSION
#endif

#include "devknowledge/asio.hpp"

#include <future>
#include <thread>

#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

struct Asio : ::testing::Test {
  Rig rig{2, {.latency = 1s}};
  Client client{rig.options};
  net::io_context io;

  /// Makes `start` wait on a context that is then stopped and destroyed. The wait's handler, which
  /// holds the pointer, must go with the context, and the late result must touch neither.
  template <class Start>
  void expect_clean_shutdown(Start start) {
    const Promise<Document> late;
    auto held = std::make_shared<int>();
    const std::weak_ptr<int> watch = held;
    auto context = std::make_unique<net::io_context>();
    start(*context, late.future(), std::move(held));
    context->poll();
    EXPECT_FALSE(context->stopped()) << "The wait is work.";
    context->stop();
    EXPECT_FALSE(watch.expired());
    context.reset();
    EXPECT_TRUE(watch.expired());
    late.set(Document());
  }
};

using Held = std::shared_ptr<int>;

auto never_called(Held held) {
  return [held = std::move(held)](const Result<Document>& /*page*/) { ADD_FAILURE(); };
}

// As in the manual.
net::awaitable<Result<Document>> read_page(Client client, std::string url) {
  const std::stop_source stop;
  auto call = client.get_async(url, CallOptions().stop_token(stop.get_token()));
  co_return co_await async_wait(std::move(call), stop, net::use_awaitable);
}

template <class Token>
net::awaitable<Result<Document>> await_with(Future<Document> call, Token token,
                                            Held /*held*/ = nullptr) {
  co_return co_await async_wait(std::move(call), std::move(token));
}

struct Allocations {
  int made = 0;
  int live = 0;
  std::thread::id thread = std::this_thread::get_id();
};

template <class T>
struct CountingAllocator {
  using value_type = T;
  explicit CountingAllocator(Allocations& into) : counts(&into) {}
  template <class U>
  CountingAllocator(const CountingAllocator<U>& other) : counts(other.counts) {}
  T* allocate(std::size_t size) {
    EXPECT_EQ(std::this_thread::get_id(), counts->thread);
    ++counts->made;
    ++counts->live;
    return std::allocator<T>().allocate(size);
  }
  void deallocate(T* memory, std::size_t size) {
    EXPECT_EQ(std::this_thread::get_id(), counts->thread);
    --counts->live;
    std::allocator<T>().deallocate(memory, size);
  }
  bool operator==(const CountingAllocator&) const = default;
  Allocations* counts;
};

struct AllocatingHandler {
  using allocator_type = CountingAllocator<void*>;
  allocator_type get_allocator() const { return allocator_type(*counts); }
  void operator()(const Result<Document>& /*page*/) const { *live_at_call = counts->live; }
  Allocations* counts;
  int* live_at_call;
};

net::awaitable<std::string> read_twice(Client client, std::thread::id expected) {
  std::string text;
  for (int i = 0; i < 2; ++i) {  // The second is a hit in the cache.
    const Result<Document> page =
        co_await async_wait(client.get_async(page_name(0)), net::use_awaitable);
    EXPECT_EQ(std::this_thread::get_id(), expected);
    text = page.value().content;
  }
  co_return text;
}

TEST_F(Asio, ACoroutineResumesOnItsOwnExecutor) {
  auto text = net::co_spawn(io, read_twice(client, std::this_thread::get_id()), net::use_future);
  io.run();
  EXPECT_EQ(text.get(), page_text(page_name(0)));
}

TEST_F(Asio, TakesFuturesAndCallbacksAndNeverCompletesInline) {
  EXPECT_THAT(async_wait(client.get_async(page_name(0)), net::use_future).get(), IsOk());
  Status status(StatusCode::Unknown, "Not called.");
  async_wait(client.get_async(page_name(0)),
             net::bind_executor(io, [&status, move_only = std::make_unique<int>()](
                                        const Result<Document>& page) { status = page.status(); }));
  EXPECT_FALSE(status.ok());
  io.run();
  EXPECT_TRUE(status.ok());
}

TEST_F(Asio, CancellationCompletesOnceAndStopsTheCall) {
  rig.clock->pause();
  const std::stop_source stop;
  net::cancellation_signal signal;
  std::vector<StatusCode> codes;
  const auto note = [&codes](const Result<Document>& page) {
    codes.push_back(page.status().code());
  };
  async_wait(client.get_async(page_name(0), CallOptions().stop_token(stop.get_token())), stop,
             net::bind_cancellation_slot(signal.slot(), net::bind_executor(io, note)));
  signal.emit(net::cancellation_type::terminal);
  io.run();
  EXPECT_THAT(codes, ElementsAre(StatusCode::Cancelled));
  EXPECT_TRUE(stop.stop_requested());
  EXPECT_FALSE(signal.slot().has_handler());
}

TEST_F(Asio, TheManualsFunctionCanBeSpawned) {
  net::co_spawn(io, read_page(client, page_name(0)), net::detached);
  auto page = net::co_spawn(io, read_page(client, page_name(1)), net::use_future);
  io.run();
  EXPECT_THAT(page.get(), IsOk());
}

TEST_F(Asio, APlainHandlerRunsOnTheNamedExecutor) {
  std::thread::id thread;
  async_wait(io.get_executor(), client.get_async(page_name(0)),
             [&thread](const Result<Document>& /*page*/) { thread = std::this_thread::get_id(); });
  async_wait(io.get_executor(), client.get_async(page_name(1)), net::detached);
  io.run();
  EXPECT_EQ(thread, std::this_thread::get_id());
}

TEST_F(Asio, WithNoExecutorAHandlerRunsWhereTheResultIsSetButNeverInline) {
  const auto thread_of_handler = [](Future<int> future) {
    std::promise<std::thread::id> thread;
    auto known = thread.get_future();
    async_wait(std::move(future), [thread = std::move(thread)](const Result<int>&) mutable {
      thread.set_value(std::this_thread::get_id());
    });
    return known;
  };
  const Promise<int> pending;
  auto thread = thread_of_handler(pending.future());
  pending.set(1);
  EXPECT_EQ(thread.get(), std::this_thread::get_id());
  EXPECT_NE(thread_of_handler(Future<int>()).get(), std::this_thread::get_id());
  async_wait(client.get_async(page_name(0)), net::detached);
}

TEST_F(Asio, AHandlersOwnExecutorOutranksTheNamedOne) {
  const auto strand = net::make_strand(io);
  bool on_strand = false;
  async_wait(io.get_executor(), client.get_async(page_name(0)),
             net::bind_executor(strand, [&](const Result<Document>& /*page*/) {
               on_strand = strand.running_in_this_thread();
             }));
  io.run();
  EXPECT_TRUE(on_strand);
}

TEST_F(Asio, AnExceptionFromAHandlerLeavesRun) {
  async_wait(io.get_executor(), client.get_async("h.test/absent"),
             [](const Result<Document>& page) { static_cast<void>(page.value()); });
  EXPECT_THROW(io.run(), StatusError);
}

TEST_F(Asio, TheHandlersMemoryIsUsedOnItsThreadAndFreedBeforeTheCall) {
  Allocations counts;
  int live_at_call = -1;
  async_wait(io.get_executor(), client.get_async(page_name(0)),
             AllocatingHandler{&counts, &live_at_call});
  io.run();
  EXPECT_GT(counts.made, 0);
  EXPECT_EQ(live_at_call, 0);
}

TEST_F(Asio, AWaitIsDestroyedWithItsContext) {
  expect_clean_shutdown([](net::io_context& context, Future<Document> call, Held held) {
    net::co_spawn(context, await_with(std::move(call), net::use_awaitable, std::move(held)),
                  net::detached);
  });
  expect_clean_shutdown([](net::io_context& context, Future<Document> call, Held held) {
    async_wait(net::make_strand(context), std::move(call), never_called(std::move(held)));
  });
  expect_clean_shutdown([](net::io_context& context, Future<Document> call, Held held) {
    async_wait(std::move(call),
               net::bind_executor(net::io_context::strand(context), never_called(std::move(held))));
  });
}

TEST_F(Asio, TheEndOfTheContextStopsTheCall) {
  rig.clock->pause();
  auto context = std::make_unique<net::io_context>();
  net::co_spawn(*context, read_page(client, page_name(0)), net::detached);
  // This coroutine holds the only copy of its client.
  net::co_spawn(*context, read_page(Client(rig.options), page_name(1)), net::detached);
  context->poll();
  context->stop();
  context.reset();
  rig.clock->advance(5s);
  EXPECT_EQ(client.stats().cache_bytes, 0U);
}

TEST_F(Asio, AContextMayEndJustAsTheResultArrives) {
  for (int round = 0; round < 200; ++round) {
    const Promise<Document> promise;
    auto held = std::make_shared<int>();
    auto context = std::make_unique<net::io_context>();
    async_wait(net::make_strand(*context), promise.future(), never_called(held));
    std::thread setter([promise] { promise.set(Document()); });
    context.reset();
    setter.join();
    EXPECT_EQ(held.use_count(), 1);
  }
}

#if NET_VERSION >= 102600
using AnyHandler = net::any_completion_handler<void(Result<Document>)>;

net::awaitable<Result<Document>> await_through_any_handler(Future<Document> call, Held /*held*/) {
  const auto start = [&call](AnyHandler handler) {
    async_wait(std::move(call), std::move(handler));
  };
  net::use_awaitable_t<> token;
  co_return co_await net::async_initiate<net::use_awaitable_t<>, void(Result<Document>)>(start,
                                                                                         token);
}

TEST_F(Asio, TakesATypeErasedHandler) {
  auto page = net::co_spawn(io, await_through_any_handler(client.get_async(page_name(0)), nullptr),
                            net::use_future);
  bool called = false;
  async_wait(io.get_executor(), client.get_async(page_name(1)),
             AnyHandler([&called](const Result<Document>& /*page*/) { called = true; }));
  io.run();
  EXPECT_THAT(page.get(), IsOk());
  EXPECT_TRUE(called);
  expect_clean_shutdown([](net::io_context& context, Future<Document> call, Held held) {
    net::co_spawn(context, await_through_any_handler(std::move(call), std::move(held)),
                  net::detached);
  });
  expect_clean_shutdown([](net::io_context& context, Future<Document> call, Held held) {
    async_wait(std::move(call), AnyHandler(net::bind_executor(net::make_strand(context),
                                                              never_called(std::move(held)))));
  });
}
#endif

#if NET_VERSION >= 103100
TEST_F(Asio, TakesATimeLimitAsAToken) {
  const auto code_with = [this](auto token) {
    const Promise<Document> never_set;
    auto page = net::co_spawn(io, await_with(never_set.future(), token), net::use_future);
    io.restart();
    io.run();
    return page.get().status().code();
  };
  const auto now = std::chrono::steady_clock::now();
  EXPECT_EQ(code_with(net::cancel_after(1ms, net::use_awaitable)), StatusCode::Cancelled);
  EXPECT_EQ(code_with(net::cancel_after(1ms)), StatusCode::Cancelled);
  EXPECT_EQ(code_with(net::cancel_at(now, net::deferred)), StatusCode::Cancelled);
  EXPECT_EQ(code_with(net::cancel_at(now)), StatusCode::Cancelled);

  auto in_time = async_wait(io.get_executor(), client.get_async(page_name(0)),
                            net::as_tuple(net::cancel_after(1h, net::use_future)));
  io.restart();
  io.run();
  EXPECT_THAT(std::get<0>(in_time.get()), IsOk());
  EXPECT_THAT(
      async_wait(client.get_async(page_name(1)), net::cancel_after(1h, net::use_future)).get(),
      IsOk());
  expect_clean_shutdown([](net::io_context& context, Future<Document> call, Held held) {
    net::co_spawn(context, await_with(std::move(call), net::cancel_after(1h), std::move(held)),
                  net::detached);
  });
}
#endif

}  // namespace
}  // namespace devknowledge::test
