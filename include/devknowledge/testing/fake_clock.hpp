#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include "devknowledge/clock.hpp"

namespace devknowledge::testing {

/// Simulated time. Whenever every client on this clock is idle, it jumps to the next instant that
/// one of them waits for, so a minute's wait takes microseconds. pause() stops the jumps.
///
/// Time stands still while real I/O is under way, so a real server that stalls is never timed out.
class FakeClock final : public Clock {
 public:
  /// Starts at the given calendar time; by default at noon UTC on 2027-01-15.
  explicit FakeClock(Timestamp start = std::chrono::sys_days(std::chrono::year(2027) / 1 / 15) +
                                       std::chrono::hours(12))
      : start_(start) {}

  Instant now() const override {
    const std::lock_guard lock(mutex_);
    return now_;
  }
  Timestamp wall_time() const override {
    const std::lock_guard lock(mutex_);
    return start_ + now_.time_since_epoch();
  }
  /// The simulated time since construction.
  Duration elapsed() const { return now().time_since_epoch(); }

  /// Moves the calendar alone, as when a laptop sleeps or someone sets the date.
  void shift_calendar(Duration by) {
    const std::lock_guard lock(mutex_);
    start_ += by;
  }

  /// From now on time moves only in advance().
  void pause() {
    const std::lock_guard lock(mutex_);
    limit_ = now_;
  }

  /// Undoes pause().
  void resume() {
    const std::lock_guard lock(mutex_);
    limit_ = detail::never;
    jump();
  }

  /// Moves time on, running all that falls due on the way, and returns when every client is idle.
  /// `advance({})` only waits for that. Call it from one thread, and not from a callback.
  void advance(Duration duration) {
    std::unique_lock lock(mutex_);
    const bool running = limit_ == detail::never;
    limit_ = detail::after(now_, duration);
    jump();
    changed_.wait(lock, [this] { return next_wake() > limit_; });
    now_ = limit_;
    if (running) limit_ = detail::never;
    jump();
  }

  Duration idle(Sleeper& sleeper, Instant until) override {
    const std::lock_guard lock(mutex_);
    sleepers_[&sleeper] = until;
    jump();
    return detail::forever;
  }

  void busy(Sleeper& sleeper) override {
    const std::lock_guard lock(mutex_);
    sleepers_[&sleeper] = std::nullopt;
  }

  void forget(Sleeper& sleeper) override {
    const std::lock_guard lock(mutex_);
    sleepers_.erase(&sleeper);
    jump();
  }

 private:
  // Nothing while a sleeper is busy.
  std::optional<Instant> next_wake() const {
    std::optional<Instant> next = detail::never;
    for (const auto& [sleeper, until] : sleepers_) next = (std::min)(next, until);
    return next;
  }

  void jump() {
    const std::optional<Instant> next = next_wake();
    if (next && *next != detail::never && *next <= limit_) now_ = (std::max)(now_, *next);
    for (auto& [sleeper, until] : sleepers_) {
      if (!until || *until > now_) continue;
      until.reset();
      sleeper->wake();
    }
    changed_.notify_all();
  }

  mutable std::mutex mutex_;
  Timestamp start_;
  std::condition_variable changed_;
  Instant now_{};
  Instant limit_ = detail::never;
  std::map<Sleeper*, std::optional<Instant>> sleepers_;
};

}  // namespace devknowledge::testing

#include "devknowledge/detail/base/end_header.hpp"
