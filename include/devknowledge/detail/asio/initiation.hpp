#pragma once

#include <memory>
#include <stop_token>
#include <type_traits>
#include <utility>

#include "devknowledge/detail/asio/wait.hpp"

// How a completion token becomes a wait, and on which executor.
namespace devknowledge::detail::DEVKNOWLEDGE_ASIO_FLAVOUR {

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
