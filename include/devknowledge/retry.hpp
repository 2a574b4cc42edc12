#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <type_traits>
#include <utility>

#include "devknowledge/clock.hpp"
#include "devknowledge/detail/base/retrier.hpp"
#include "devknowledge/on_stop.hpp"
#include "devknowledge/result.hpp"
#include "devknowledge/retry_policy.hpp"

namespace devknowledge {

/// Settings for retry().
struct RetryOptions {
  RetryPolicy policy = ExponentialBackoff();
  /// Covers all attempts and waits.
  Duration timeout = (Duration::max)();
  /// Offered to the first attempt, and raised by half after each DEADLINE_EXCEEDED.
  Duration attempt_timeout = std::chrono::seconds(30);
  std::stop_token stop_token{};
  std::shared_ptr<Clock> clock = std::make_shared<Clock>();
  /// Uniform in [0, 1), for jitter. Empty for the system's entropy.
  std::function<double()> random{};
  /// If set, is told of each failure after which the policy grants a wait, before that wait.
  std::function<void(const Status& failure, Duration wait)> on_retry{};
};

namespace detail {

/// A wait on a Clock that a stop token can end.
class Sleep final : Clock::Sleeper {
 public:
  Sleep(Clock& clock, Instant until, const std::stop_token& stop) {
    const OnStop on_stop(stop, [this] { wake(); });
    while (!stop.stop_requested() && clock.now() < until) {
      const Duration wait = clock.idle(*this, until);
      constexpr Duration longest = std::chrono::hours(1);
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, wait < longest ? wait : longest,
                        [this] { return std::exchange(woken_, false); });
    }
    clock.forget(*this);
  }

 private:
  void wake() override {
    const std::lock_guard lock(mutex_);
    woken_ = true;
    changed_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;
};

inline const Status& status_of(const Status& status) { return status; }

template <class T>
const Status& status_of(const Result<T>& result) {
  return result.status();
}

template <class F>
auto invoke_attempt(F& attempt, Duration timeout) {
  if constexpr (std::is_invocable_v<F&, Duration>) {
    return attempt(timeout);
  } else {
    return attempt();
  }
}

}  // namespace detail

/// Runs the client's retry loop around your own callable, on this thread.
///
/// `attempt` returns a Status or a Result. It may take a Duration, the time that it should allow
/// itself: the loop cannot interrupt it. A wait that would outlast the timeout fails at once.
template <class F>
auto retry(F attempt, const RetryOptions& options = {})
    -> decltype(detail::invoke_attempt(attempt, Duration())) {
  Clock& clock = *options.clock;
  const Instant deadline = detail::after(clock.now(), options.timeout);
  detail::Retrier retrier(options.policy, clock, options.attempt_timeout, false);
  while (!options.stop_token.stop_requested()) {
    const Duration left = deadline - clock.now();
    if (left <= Duration::zero()) return detail::timed_out(retrier.last());
    const Instant start = clock.now();
    const Duration allowed = retrier.timeout();
    auto outcome = detail::invoke_attempt(attempt, allowed < left ? allowed : left);
    if (outcome.ok()) return outcome;
    const std::optional<Duration> wait = retrier.failed(
        {detail::status_of(outcome), start, clock.now(), detail::draw(options.random)}, deadline);
    if (!wait) return retrier.last();
    if (options.on_retry) options.on_retry(retrier.last(), *wait);
    const Instant until = detail::after(clock.now(), *wait);
    if (until >= deadline) return detail::cannot_wait(*wait, retrier.last());
    const detail::Sleep sleep(clock, until, options.stop_token);
  }
  return detail::cancelled(retrier.last());
}

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
