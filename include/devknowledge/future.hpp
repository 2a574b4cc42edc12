#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <coroutine>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include "devknowledge/detail/base/contained.hpp"
#include "devknowledge/result.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge {
namespace detail {

/// Whether this thread is some client's event loop. It is compiled into the library so that a
/// program with hidden symbols still has only one flag.
bool& on_event_loop();

inline Status would_block() {
  return {StatusCode::FailedPrecondition,
          "A callback or resumed coroutine cannot wait for a call, because it runs on the client's "
          "event loop. Use an async call with then() or co_await."};
}

/// Where a result and its one consumer meet.
template <class T>
class FutureState {
 public:
  /// Only the first result counts.
  void set(Result<T> result) {
    std::unique_lock lock(mutex_);
    if (result_) return;
    result_.emplace(std::move(result));
    const std::unique_ptr<Continuation> next = std::move(next_);
    lock.unlock();
    if (next) return next->run();
    changed_.notify_one();
  }

  bool ready() {
    const std::lock_guard lock(mutex_);
    return result_.has_value();
  }

  bool wait_for(Duration limit) {
    std::unique_lock lock(mutex_);
    const Instant end = after(std::chrono::steady_clock::now(), limit);
    return changed_.wait_until(lock, end, [this] { return result_.has_value(); });
  }

  Result<T> take() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return result_.has_value(); });
    return std::move(*result_);
  }

  /// Keeps `next` to run when the result is set. If it is set already, returns false instead and
  /// leaves `next` as it was.
  template <class F>
  bool subscribe(F& next) {
    struct Holder final : Continuation {
      explicit Holder(F& source) : function(std::move(source)) {}
      void run() override { contained("A callback", function); }
      F function;
    };
    const std::lock_guard lock(mutex_);
    if (!result_) next_ = std::make_unique<Holder>(next);
    return !result_;
  }

  void unsubscribe() {
    const std::lock_guard lock(mutex_);
    next_.reset();
  }

 private:
  // Not std::function, which cannot hold a move-only callable.
  struct Continuation {
    virtual ~Continuation() = default;
    virtual void run() = 0;
  };

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Result<T>> result_;
  std::unique_ptr<Continuation> next_;
};

}  // namespace detail

template <class T>
class Promise;

/// The result of a call that is under way. Take it once: with get(), then() or `co_await`. A second
/// taking gives FAILED_PRECONDITION. Dropping a Future does not cancel its call.
///
/// Callbacks and coroutines continue on the client's event loop, or at once on this thread if the
/// result is ready. The client's other calls wait meanwhile. An exception that leaves one is
/// reported on stderr, and goes no further.
template <class T>
class [[nodiscard]] Future {
 public:
  /// A future without a call.
  Future() = default;
  Future(Future&&) noexcept = default;
  Future& operator=(Future&&) noexcept = default;

  /// Whether get() would return at once.
  bool ready() const { return !state_ || state_->ready(); }

  /// Waits up to `limit` in real time, and returns ready(). The call goes on either way. On an
  /// event loop it does not wait.
  template <class Rep, class Period>
  bool wait_for(std::chrono::duration<Rep, Period> limit) const {
    return ready() || (!detail::on_event_loop() && state_->wait_for(detail::saturate(limit)));
  }

  /// Waits for the result. On an event loop it gives FAILED_PRECONDITION rather than wait.
  Result<T> get() {
    if (!state_) return Status(StatusCode::FailedPrecondition, "This future has no result left.");
    if (detail::on_event_loop() && !ready()) return detail::would_block();
    return std::exchange(state_, nullptr)->take();
  }

  /// Calls `callback` with the Result, exactly once. It may be move-only.
  template <class F>
  void then(F callback) {
    if (ready()) return detail::contained("A callback", [&] { callback(get()); });
    const auto state = std::move(state_);
    auto next = [raw = state.get(), f = std::move(callback)]() mutable { f(raw->take()); };
    if (!state->subscribe(next)) detail::contained("A callback", next);
  }

  /// Takes the result in a coroutine. A ready future does not suspend. A coroutine that is
  /// destroyed while it waits is not resumed, and its call goes on.
  auto operator co_await() { return Awaiter(std::move(*this)); }

 private:
  // It lives in the coroutine's frame, wherever the Future was.
  class Awaiter;

  friend class Promise<T>;
  explicit Future(std::shared_ptr<detail::FutureState<T>> state) : state_(std::move(state)) {}

  std::shared_ptr<detail::FutureState<T>> state_;
};

/// @cond
template <class T>
class Future<T>::Awaiter {
 public:
  explicit Awaiter(Future future) : future_(std::move(future)) {}
  Awaiter(Awaiter&&) noexcept = default;
  ~Awaiter() {
    if (future_.state_) future_.state_->unsubscribe();
  }

  bool await_ready() const { return future_.ready(); }
  bool await_suspend(std::coroutine_handle<> waiter) {
    // The coroutine may resume on the loop and destroy this before subscribe() returns.
    return std::shared_ptr(future_.state_)->subscribe(waiter);
  }
  Result<T> await_resume() { return future_.get(); }

 private:
  Future future_;
};
/// @endcond

/// The other end of a Future, for a call of your own that is made of several steps. Copies are the
/// same promise. If the last is destroyed before set(), the Future gets CANCELLED.
template <class T>
class Promise {
 public:
  /// The promise's one Future. A later call gives a Future without a result.
  Future<T> future() const {
    return shared_->future_taken.exchange(true) ? Future<T>() : Future<T>(shared_->state);
  }
  /// Gives the result, on any thread; a second is ignored. A waiting callback or coroutine runs
  /// before it returns.
  void set(Result<T> result) const { shared_->state->set(std::move(result)); }

 private:
  struct Shared {
    ~Shared() {
      if (state->ready()) return;
      state->set(Status(StatusCode::Cancelled, "The promise was destroyed without a result."));
    }
    std::shared_ptr<detail::FutureState<T>> state = std::make_shared<detail::FutureState<T>>();
    std::atomic<bool> future_taken = false;
  };

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
