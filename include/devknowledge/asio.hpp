#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <stop_token>
#include <utility>

#include "devknowledge/detail/asio/initiation.hpp"
#include "devknowledge/future.hpp"

namespace devknowledge {
inline namespace DEVKNOWLEDGE_ASIO_FLAVOUR {

/// Waits for a Future as an Asio operation with the signature `void(Result<T>)`, for any completion
/// token. It needs Asio 1.19 or Boost 1.77, and uses Boost's if you have included that first or
/// have no other.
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
