#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <chrono>
#include <cmath>
#include <functional>
#include <optional>

#include "devknowledge/classifier.hpp"
#include "devknowledge/status.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge {

/// What a retry policy knows after an attempt has failed.
struct RetryState {
  Status status{};                       ///< The failure. Its retry_after() is the server's hint.
  int attempts = 1;                      ///< Attempts so far, this one included.
  int rate_limited = 0;                  ///< How many of them were refused for a rate limit.
  int costly_attempts = 0;               ///< How many of them may have run and spent daily quota.
  Duration elapsed{};                    ///< Since the first attempt began.
  Duration rate_limited_for{};           ///< Since the first refusal for a rate limit.
  double random = 0;                     ///< Uniform in [0, 1), for jitter.
  Duration attempt_took{};               ///< By the attempt that has just failed.
  Duration time_left = detail::forever;  ///< Of the call's timeout.
};

/// Returns the wait before the next attempt, or nothing to give up. It sees every failure, must
/// not block or throw, and may be called by several clients at once.
using RetryPolicy = std::function<std::optional<Duration>(const RetryState&)>;

/// The default policy: `min(max_delay, initial_delay * multiplier^attempt + jitter)`, and never
/// less than the server's hint. It retries what classify() allows. Without a hint, it shortens a
/// wait that would leave the call no time for a last try.
struct ExponentialBackoff {
  Duration initial_delay = std::chrono::seconds(1);
  Duration max_delay = std::chrono::seconds(32);
  double multiplier = 2;
  Duration max_jitter = std::chrono::seconds(1);
  /// Attempts in all, not counting those refused for a rate limit.
  int max_attempts = 5;
  /// Attempts that may have spent daily quota. 2 repeats an answer at most once.
  int max_costly_attempts = 2;
  /// How long to keep trying against a rate limit. The default outlasts two quota windows.
  Duration rate_limit_patience = std::chrono::seconds(125);
  /// A longer hint than this ends the call, and is left in its Status.
  Duration max_hint = std::chrono::minutes(5);

  /// The formula, for `attempt` counted from 0 and `random` in [0, 1). It cannot overflow.
  Duration delay(int attempt, double random) const {
    const auto count = [](Duration duration) { return static_cast<double>(duration.count()); };
    const double base =
        initial_delay > Duration::zero() ? count(initial_delay) * std::pow(multiplier, attempt) : 0;
    const Duration wanted = detail::saturate(
        std::chrono::duration<double, std::nano>(base + count(max_jitter) * random));
    const Duration capped = wanted < max_delay ? wanted : max_delay;
    return capped > Duration::zero() ? capped : Duration::zero();
  }

  /// The RetryPolicy.
  std::optional<Duration> operator()(const RetryState& state) const {
    const Cause cause = cause_of(state.status);
    const Duration hint = state.status.retry_after().value_or(Duration::zero());
    const bool spent = cause == Cause::RateLimit
                           ? state.rate_limited_for >= rate_limit_patience
                           : state.attempts - state.rate_limited >= max_attempts ||
                                 state.costly_attempts >= max_costly_attempts;
    if (classify(cause) == Retry::No || spent || hint > max_hint) return std::nullopt;
    const Duration backoff = delay(state.attempts - 1, state.random);
    if (state.status.retry_after() || cause == Cause::RateLimit)
      return backoff > hint ? backoff : hint;
    return fit_last_try(backoff, state);
  }

 private:
  static Duration fit_last_try(Duration backoff, const RetryState& state) {
    constexpr Duration margin = std::chrono::milliseconds(50);
    const Duration spare = state.time_left - state.attempt_took * 2 - margin;
    if (spare > Duration::zero()) return backoff < spare ? backoff : spare;
    // With so little time, only a first retry is worth making at once.
    const bool may_fit = state.attempts == 1 && state.time_left > state.attempt_took;
    return may_fit ? Duration::zero() : backoff;
  }
};

/// A RetryPolicy that makes one attempt only.
inline std::optional<Duration> no_retry(const RetryState& /*state*/) { return std::nullopt; }

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
