#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <stop_token>
#include <type_traits>
#include <utility>

#include "devknowledge/detail/base/contained.hpp"
#include "devknowledge/future.hpp"

// Boost's Asio if you have included it first, or have no other.
#if defined(BOOST_ASIO_DECL) || !__has_include(<asio/post.hpp>)
#include <boost/asio.hpp>
#define DEVKNOWLEDGE_ASIO ::boost::asio
#define DEVKNOWLEDGE_ASIO_FLAVOUR boost_asio
#define DEVKNOWLEDGE_ASIO_VERSION BOOST_ASIO_VERSION
#else
#include <asio.hpp>
#define DEVKNOWLEDGE_ASIO ::asio
#define DEVKNOWLEDGE_ASIO_FLAVOUR standalone_asio
#define DEVKNOWLEDGE_ASIO_VERSION ASIO_VERSION
#endif

// Each flavour has its own names, so that one program may use both.
namespace devknowledge::detail::DEVKNOWLEDGE_ASIO_FLAVOUR {

namespace net = DEVKNOWLEDGE_ASIO;

/// The waits of one execution context. They end with it, as Asio's own operations do.
class Waits final : public net::execution_context::service {
 public:
  struct Wait {
    virtual ~Wait() = default;
    /// Destroys the handler without calling it. The wait then leaves the context alone.
    virtual void abandon() = 0;
  };

  static inline net::execution_context::id id;
  explicit Waits(net::execution_context& owner) : service(owner) {}

  /// False once the context has begun to end.
  bool add(std::shared_ptr<Wait> wait) {
    const std::lock_guard lock(mutex_);
    if (!ended_) waits_.insert(std::move(wait));
    return !ended_;
  }

  void remove(const std::shared_ptr<Wait>& wait) {
    const std::lock_guard lock(mutex_);
    waits_.erase(wait);
  }

 private:
  void shutdown() override {
    std::unique_lock lock(mutex_);
    ended_ = true;
    const std::set<std::shared_ptr<Wait>> pending = std::exchange(waits_, {});
    lock.unlock();
    for (const std::shared_ptr<Wait>& wait : pending) wait->abandon();
  }

  std::mutex mutex_;
  std::set<std::shared_ptr<Wait>> waits_;
  bool ended_ = false;
};

/// The first of `Candidates` that a type-erased executor holds, if any.
template <class... Candidates, class Erased>
net::any_io_executor target_among(const Erased& erased) {
  net::any_io_executor found;
  const auto take = [&found](const auto* target) {
    if (target != nullptr) found = *target;
  };
  (take(erased.template target<Candidates>()), ...);
  return found;
}

/// The handler's own executor, as one that names its context. Empty if it has no such executor.
template <class Handler>
net::any_io_executor io_executor_of(const Handler& handler) {
  auto own = net::get_associated_executor(handler, net::system_executor());
  using Own = decltype(own);
  using Plain = net::io_context::executor_type;
  using Any = net::any_io_executor;
  constexpr bool is_default = std::is_same_v<Own, net::system_executor>;
  if constexpr (!is_default && net::can_query<Own, net::execution::context_t>::value) {
    return own;
  } else if constexpr (!is_default && requires { own.context().get_executor(); }) {
    return own.context().get_executor();  // An io_context::strand.
  } else if constexpr (requires { own.template target<Plain>(); }) {
    // That of an any_completion_handler, which hides its context.
    return target_among<Any, Plain, net::thread_pool::executor_type, net::strand<Any>,
                        net::strand<Plain>, net::strand<net::thread_pool::executor_type>>(own);
  } else {
    return {};
  }
}

/// A handler, and the work that it keeps its executors for. It lives in the handler's own memory.
template <class Handler>
class Operation {
 public:
  struct Free {
    void operator()(Operation* operation) const {
      const Operation last = std::move(*operation);  // The handler may own the memory.
      std::destroy_at(operation);
      Memory(last.allocator_).deallocate(operation, 1);
    }
  };
  using Owner = std::unique_ptr<Operation, Free>;

  static Owner make(Handler handler, const net::any_io_executor& io) {
    Operation operation(std::move(handler), io);
    return Owner(std::construct_at(Memory(operation.allocator_).allocate(1), std::move(operation)));
  }

  net::any_io_executor io_executor() const { return io_work_.get_executor(); }

  /// Frees the memory, and then calls the handler on its own executor.
  template <class T>
  static void complete(Owner owner, Result<T> result) {
    Operation last = std::move(*owner);
    owner.reset();
    net::dispatch(
        last.handler_work_.get_executor(),
        Upcall<T>{std::move(last.handler_), std::move(result), last.allocator_, last.has_io_});
  }

 private:
  using Allocator = net::associated_allocator_t<Handler>;
  using Memory = typename std::allocator_traits<Allocator>::template rebind_alloc<Operation>;

  template <class T>
  struct Upcall {
    using allocator_type = Allocator;
    Allocator get_allocator() const noexcept { return allocator; }

    void operator()() {
      net::get_associated_cancellation_slot(handler).clear();
      const auto call = [this] { std::move(handler)(std::move(result)); };
      // On the user's context, an exception is for the caller of run().
      if (has_io) return call();
      contained("A handler", call);
    }

    Handler handler;
    Result<T> result;
    Allocator allocator;
    bool has_io;
  };

  Operation(Handler handler, const net::any_io_executor& io)
      : handler_(std::move(handler)),
        has_io_(static_cast<bool>(io)),
        io_work_(has_io_ ? io : net::any_io_executor(net::system_executor())) {}

  Handler handler_;
  bool has_io_;
  Allocator allocator_ = net::get_associated_allocator(handler_);
  net::executor_work_guard<net::any_io_executor> io_work_;
  net::executor_work_guard<net::associated_executor_t<Handler, net::any_io_executor>> handler_work_{
      net::get_associated_executor(handler_, io_executor())};
};

/// Ends an Operation once: with the result, on cancellation, or with its context.
template <class T, class Handler>
class AsioWait final : public Waits::Wait,
                       public std::enable_shared_from_this<AsioWait<T, Handler>> {
 public:
  explicit AsioWait(std::stop_source stop) : stop_(std::move(stop)) {}

  /// `io` may be empty.
  void start(Handler handler, const net::any_io_executor& io, Future<T> future) {
    const auto self = this->shared_from_this();
    auto slot = net::get_associated_cancellation_slot(handler);
    operation_ = Operation<Handler>::make(std::move(handler), io);
    if (io) waits_ = &net::use_service<Waits>(net::query(io, net::execution::context));
    if (waits_ != nullptr && !waits_->add(self)) return abandon();
    if (slot.is_connected()) {
      slot.assign([weak = this->weak_from_this()](net::cancellation_type_t type) {
        const auto wait = weak.lock();
        if (wait && type != net::cancellation_type::none) wait->cancel();
      });
    }
    future.then([self](Result<T> result) { self->finish(std::move(result), self->started_); });
    started_ = true;
  }

  void abandon() override {
    std::unique_lock lock(mutex_);
    // Destroyed without the lock, as the handler may own the client, which then ends its calls.
    const auto operation = std::move(operation_);
    lock.unlock();
    stop_.request_stop();
  }

 private:
  void cancel() {
    finish(Status(StatusCode::Cancelled, "The operation was cancelled."), false);
    stop_.request_stop();
  }

  // The context cannot end while the lock is held and the wait is among its Waits.
  void finish(Result<T> result, bool may_run_here) {
    std::unique_lock lock(mutex_);
    if (!operation_) return;
    if (waits_ != nullptr) {
      post(std::move(result));
      return waits_->remove(this->shared_from_this());
    }
    if (!may_run_here) return post(std::move(result));
    auto operation = std::move(operation_);
    lock.unlock();
    Operation<Handler>::complete(std::move(operation), std::move(result));
  }

  // The handler's allocator is not used here, as it need not be safe on the client's thread.
  void post(Result<T> result) {
    const net::any_io_executor io = operation_->io_executor();
    net::post(io, [operation = std::move(operation_), value = std::move(result)]() mutable {
      Operation<Handler>::complete(std::move(operation), std::move(value));
    });
  }

  std::mutex mutex_;
  typename Operation<Handler>::Owner operation_;
  Waits* waits_ = nullptr;
  std::stop_source stop_;
  std::atomic<bool> started_ = false;
};

/// Starts a wait on the handler's own executor.
struct Start {
  template <class Handler, class T>
  void operator()(Handler handler, Future<T> future, std::stop_source stop) const {
    const net::any_io_executor io = io_executor_of(handler);
    std::make_shared<AsioWait<T, Handler>>(std::move(stop))
        ->start(std::move(handler), io, std::move(future));
  }
};

/// Starts a wait on a named executor, which a token such as cancel_after takes for its timer.
struct StartOn {
  using executor_type = net::any_io_executor;
  executor_type get_executor() const noexcept { return io; }

  template <class Handler, class T>
  void operator()(Handler handler, Future<T> future, std::stop_source stop) const {
    std::make_shared<AsioWait<T, Handler>>(std::move(stop))
        ->start(std::move(handler), io, std::move(future));
  }

  executor_type io;
};

template <class T, class Initiation, class Token>
auto initiate(Initiation start, Token&& token, Future<T> future, std::stop_source stop) {
  return net::async_initiate<Token, void(Result<T>)>(std::move(start), token, std::move(future),
                                                     std::move(stop));
}

/// For a wait with no named executor.
template <class T, class Token>
auto wait_with(Token&& token, Future<T> future, std::stop_source stop) {
  return initiate(Start(), std::forward<Token>(token), std::move(future), std::move(stop));
}

#if DEVKNOWLEDGE_ASIO_VERSION >= 103100
/// cancel_after and cancel_at make their timer before the handler is known, and a timer on any
/// other context than the handler's would outlive it. So `timed` is applied to the handler instead
/// of its token.
template <class T, class Timed, class Token>
auto initiate_timed(Timed timed, Token&& token, Future<T> future, std::stop_source stop) {
  const auto start = [timed](auto handler, Future<T> awaited, std::stop_source source) {
    net::any_io_executor io = io_executor_of(handler);
    if (!io) io = net::make_strand(net::system_executor());
    initiate(StartOn{io}, timed(std::move(handler)), std::move(awaited), std::move(source));
  };
  return initiate(start, std::forward<Token>(token), std::move(future), std::move(stop));
}

template <class T, class Token, class... Clock>
auto wait_with(net::cancel_after_t<Token, Clock...> token, Future<T> future,
               std::stop_source stop) {
  return initiate_timed(net::partial_cancel_after<Clock...>(token.timeout_, token.cancel_type_),
                        std::move(token.token_), std::move(future), std::move(stop));
}

template <class T, class Token, class... Clock>
auto wait_with(net::cancel_at_t<Token, Clock...> token, Future<T> future, std::stop_source stop) {
  return initiate_timed(net::partial_cancel_at<Clock...>(token.expiry_, token.cancel_type_),
                        std::move(token.token_), std::move(future), std::move(stop));
}

template <class T, class... Clock>
auto wait_with(net::partial_cancel_after<Clock...> timed, Future<T> future, std::stop_source stop) {
  return initiate_timed(timed, net::deferred, std::move(future), std::move(stop));
}

template <class T, class... Clock>
auto wait_with(net::partial_cancel_at<Clock...> timed, Future<T> future, std::stop_source stop) {
  return initiate_timed(timed, net::deferred, std::move(future), std::move(stop));
}
#endif

}  // namespace devknowledge::detail::DEVKNOWLEDGE_ASIO_FLAVOUR

namespace devknowledge {
inline namespace DEVKNOWLEDGE_ASIO_FLAVOUR {

/// Waits for a Future as an Asio operation with the signature `void(Result<T>)`, for any completion
/// token. It needs Asio 1.19 or Boost 1.77.
///
/// The handler runs on its own executor, or else on `executor`, and never inside this call. If
/// there is neither, it runs on the client's event loop, or on Asio's system executor when the
/// result is ready or the wait is cancelled. The wait counts as work. If its context is destroyed
/// first, so is the handler, without being called.
///
/// Cancellation of any type completes it with CANCELLED. That, and the end of the context, also
/// request `stop`, which ends the call itself if the call was given its token.
/// @{
template <class T, class Token>
auto async_wait(const DEVKNOWLEDGE_ASIO::any_io_executor& executor, Future<T> future,
                std::stop_source stop, Token&& token) {
  namespace own = detail::DEVKNOWLEDGE_ASIO_FLAVOUR;
  return own::initiate(own::StartOn{executor}, std::forward<Token>(token), std::move(future),
                       std::move(stop));
}

template <class T, class Token>
auto async_wait(const DEVKNOWLEDGE_ASIO::any_io_executor& executor, Future<T> future,
                Token&& token) {
  return async_wait(executor, std::move(future), std::stop_source(std::nostopstate),
                    std::forward<Token>(token));
}

template <class T, class Token>
auto async_wait(Future<T> future, std::stop_source stop, Token&& token) {
  return detail::DEVKNOWLEDGE_ASIO_FLAVOUR::wait_with(std::forward<Token>(token), std::move(future),
                                                      std::move(stop));
}

template <class T, class Token>
auto async_wait(Future<T> future, Token&& token) {
  return async_wait(std::move(future), std::stop_source(std::nostopstate),
                    std::forward<Token>(token));
}
/// @}

}  // namespace DEVKNOWLEDGE_ASIO_FLAVOUR
}  // namespace devknowledge

#undef DEVKNOWLEDGE_ASIO
#undef DEVKNOWLEDGE_ASIO_FLAVOUR
#undef DEVKNOWLEDGE_ASIO_VERSION

#include "devknowledge/detail/base/end_header.hpp"
