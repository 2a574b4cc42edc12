#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <chrono>
#include <cmath>
#include <functional>
#include <optional>

#include "devknowledge/classifier.hpp"
#include "devknowledge/detail/base/enum_names.hpp"
#include "devknowledge/status.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge {

/// What a retry policy knows after an attempt has failed.
struct RetryState {
  Status status{};                         ///< The failure. Its retry_after() is the server's hint.
  int attempts = 1;                        ///< Attempts so far, this one included.
  int rate_limited = 0;                    ///< How many of them were refused for a rate limit.
  int costly_attempts = 0;                 ///< How many of them may have run and spent daily quota.
  Duration elapsed{};                      ///< Since the first attempt began.
  Duration rate_limited_for{};             ///< Since the first refusal for a rate limit.
  double random = 0;                       ///< Uniform in [0, 1), for jitter.
  Duration attempt_took{};                 ///< By the attempt that has just failed.
  Duration time_left = (Duration::max)();  ///< Of the call's timeout.
  Duration previous_delay{};               ///< The policy's last wait; zero at the first failure.
  /// Whatever the policy returns, the call ends once `costly_attempts` reaches this. A policy that
  /// wants to repeat an answer more than once must raise it, each time that it is asked.
  mutable int max_costly_attempts = 2;
};

/// Returns the wait before the next attempt, or nothing to give up. It is asked once for each
/// failure of each call, must not block, and may be called by several clients at once. In a client,
/// an exception from it counts as giving up.
using RetryPolicy = std::function<std::optional<Duration>(const RetryState&)>;

/// How ExponentialBackoff spreads its waits, so that clients that failed together do not return
/// together. `step` is `min(max_delay, initial_delay * multiplier^attempt)`.
enum class Jitter {
  Added,  ///< `step` and up to `max_jitter` more, as Google advises. At `max_delay` none is left.
  Full,   ///< From zero to `step`.
  Equal,  ///< From half of `step` to all of it.
  Decorrelated,  ///< From `initial_delay` to three times the previous wait.
};
constexpr std::string_view to_string(Jitter value) {
  return detail::enum_name(value, {"Added", "Full", "Equal", "Decorrelated"});
}

/// The default policy: `min(max_delay, initial_delay * multiplier^attempt + jitter)`. It waits at
/// least for the server's hint, and up to `max_jitter` longer. Without a hint, it shortens a wait
/// that would leave the call no time for a last try.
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
  Jitter jitter = Jitter::Added;
  /// Which errors to retry; empty for those that classify() allows. The limits above still apply.
  std::function<bool(const Status&)> retry_if{};

  /// The formula, for `attempt` counted from 0 and `random` in [0, 1). Only Jitter::Decorrelated
  /// reads `previous`. The result is from zero to `max_delay`, and cannot overflow.
  Duration delay(int attempt, double random, Duration previous = {}) const {
    const Duration wanted = detail::saturate(spread(attempt, random, previous));
    const Duration capped = wanted < max_delay ? wanted : max_delay;
    return capped > Duration::zero() ? capped : Duration::zero();
  }

  /// The RetryPolicy.
  std::optional<Duration> operator()(const RetryState& state) const {
    state.max_costly_attempts = max_costly_attempts;
    const bool wanted = retry_if ? retry_if(state.status) : classify(state.status) != Retry::No;
    if (!wanted || is_spent(state)) return std::nullopt;
    const Duration backoff = delay(state.attempts - 1, state.random, state.previous_delay);
    if (const std::optional<Duration> hint = state.status.retry_after()) {
      if (*hint > max_hint) return std::nullopt;
      const Duration hinted = after_hint(*hint, state);
      return backoff > hinted ? backoff : hinted;
    }
    return cause_of(state.status) == Cause::RateLimit ? backoff : fit_last_try(backoff, state);
  }

 private:
  using Exact = std::chrono::duration<double, std::nano>;

  Exact spread(int attempt, double random, Duration previous) const {
    const Exact first = initial_delay;
    const Exact grown = first > Exact::zero() ? first * std::pow(multiplier, attempt) : Exact();
    const Exact step = grown < max_delay ? grown : Exact(max_delay);
    if (jitter == Jitter::Full) return step * random;
    if (jitter == Jitter::Equal) return step / 2 + step / 2 * random;
    if (jitter == Jitter::Added) return step + max_jitter * random;
    const Exact last = previous > initial_delay ? previous : initial_delay;
    return first + (last * 3 - first) * random;
  }

  bool is_spent(const RetryState& state) const {
    if (cause_of(state.status) == Cause::RateLimit)
      return state.rate_limited_for >= rate_limit_patience;
    return state.attempts - state.rate_limited >= max_attempts ||
           state.costly_attempts >= max_costly_attempts;
  }

  // The longest wait that leaves a last try twice the time that the failed one took.
  static Duration spare_time(const RetryState& state) {
    return state.time_left - state.attempt_took * 2 - std::chrono::milliseconds(50);
  }

  Duration after_hint(Duration hint, const RetryState& state) const {
    const Duration jittered = detail::saturate(hint + max_jitter * state.random);
    const Duration in_time = jittered < spare_time(state) ? jittered : spare_time(state);
    return in_time > hint ? in_time : hint;
  }

  static Duration fit_last_try(Duration backoff, const RetryState& state) {
    const Duration spare = spare_time(state);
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
