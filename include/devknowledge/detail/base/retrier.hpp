#pragma once

#include <functional>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include "devknowledge/clock.hpp"
#include "devknowledge/detail/base/quota_time.hpp"
#include "devknowledge/retry_policy.hpp"

namespace devknowledge::detail {

/// Keeps no state, so a forked child cannot repeat its parent's jitter.
inline double system_random() { return std::random_device()() / 4294967296.0; }

/// Whether the request may have reached the service, and so used quota.
inline bool may_have_arrived(const Status& status) {
  const Origin origin = status.details().origin;
  return origin != Origin::Credentials && origin != Origin::Connection;
}

/// The error of a call that the caller's timeout or stop token ended. It keeps the last failure.
inline Status interrupted(StopReason why, std::string message, const Status& last) {
  StatusDetails details = last.details();
  details.stop_reason = why;
  if (!last.message().empty()) message += " " + last.message();
  details.server_text = server_text(last);
  return {why == StopReason::Cancelled ? StatusCode::Cancelled : StatusCode::DeadlineExceeded,
          std::move(message), std::move(details)};
}

inline Status cancelled(const Status& last = {}) {
  return interrupted(StopReason::Cancelled, "The call was cancelled.", last);
}

inline Status timed_out(const Status& last) {
  return interrupted(StopReason::Deadline, "The call's timeout ran out.", last);
}

inline Status cannot_wait(Duration wait, const Status& last) {
  return interrupted(StopReason::Deadline,
                     "The call's timeout is too short for a wait of " + describe(wait) + ".", last);
}

/// A failed attempt.
struct FailedAttempt {
  Status status;
  Instant started;
  Instant ended;
  double random;  ///< For jitter. Calls that fail together share it, so that they return together.

  Duration took() const { return ended - started; }
};

inline double draw(const std::function<double()>& random) {
  return random ? random() : system_random();
}

/// The decisions of one retry loop. Its owner makes the attempts and does the waiting.
class Retrier {
 public:
  /// `costly`: an attempt that runs spends daily quota.
  Retrier(const RetryPolicy& policy, const Clock& clock, Duration attempt_timeout, bool costly)
      : policy_(policy), clock_(clock), timeout_(attempt_timeout), costly_(costly) {}

  /// The time that the next attempt may take.
  Duration timeout() const { return timeout_; }

  /// Returns the wait before the next attempt, or nothing if last() is final. `sent` is false if
  /// another request's failure stands for this attempt.
  std::optional<Duration> failed(const FailedAttempt& attempt, Instant deadline, bool sent = true) {
    count(attempt, sent);
    const Instant now = clock_.now();
    const RetryState state{
        .status = last_,
        .attempts = attempts_,
        .rate_limited = rate_limited_,
        .costly_attempts = costly_attempts_,
        .elapsed = now - started_,
        .rate_limited_for = rate_limited_ > 0 ? now - first_refusal_ : Duration::zero(),
        .random = attempt.random,
        .attempt_took = attempt.took(),
        .time_left = deadline == never ? forever : deadline - now,
        .previous_delay = previous_delay_};
    const std::optional<Duration> wait = policy_(state);
    const bool too_costly = costly_attempts_ > 0 && costly_attempts_ >= state.max_costly_attempts;
    if (!wait || too_costly) {
      give_up();
      return std::nullopt;
    }
    previous_delay_ = *wait;
    return wait;
  }

  int attempts() const { return attempts_; }
  /// The latest failure; OK before the first.
  const Status& last() const { return last_; }

 private:
  // The service's own UNAVAILABLE says that it turned the request away.
  static bool may_have_run(const Status& status) {
    return may_have_arrived(status) && !(status.details().origin == Origin::Service &&
                                         status.code() == StatusCode::Unavailable);
  }

  void count(const FailedAttempt& attempt, bool sent) {
    const Status& status = attempt.status;
    const Cause cause = cause_of(status);
    if (attempts_ == 0) started_ = attempt.started;
    ++attempts_;
    if (cause == Cause::RateLimit) {
      if (rate_limited_ == 0) first_refusal_ = attempt.ended;
      ++rate_limited_;
    } else if (costly_ && sent && may_have_run(status)) {
      ++costly_attempts_;
    }
    if (cause == Cause::Timeout)
      timeout_ = timeout_ < forever / 2 ? timeout_ + timeout_ / 2 : forever;

    StatusDetails details = status.details();
    details.attempts = attempts_;
    details.stop_reason = StopReason::None;
    details.retry_after = retry_hint(status, clock_.wall_time());
    last_ = Status(status.code(), status.message(), std::move(details));
  }

  void give_up() {
    const Cause cause = cause_of(last_);
    StatusDetails details = last_.details();
    details.stop_reason = StopReason::AttemptsSpent;
    if (classify(cause) == Retry::No) details.stop_reason = StopReason::Permanent;
    if (cause == Cause::DailyQuota) details.stop_reason = StopReason::DailyQuota;
    last_ = Status(last_.code(), last_.message(), std::move(details));
  }

  const RetryPolicy& policy_;
  const Clock& clock_;
  Duration timeout_;
  bool costly_;
  int attempts_ = 0;
  int rate_limited_ = 0;
  int costly_attempts_ = 0;
  Instant started_{};
  Instant first_refusal_{};
  Duration previous_delay_{};
  Status last_;
};

}  // namespace devknowledge::detail
