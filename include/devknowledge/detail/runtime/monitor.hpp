#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "devknowledge/classifier.hpp"
#include "devknowledge/detail/base/contained.hpp"
#include "devknowledge/observer.hpp"

namespace devknowledge::detail {

/// Keeps the Stats and tells the Observer. Thread-safe.
class Monitor {
 public:
  explicit Monitor(std::shared_ptr<Observer> observer)
      : observer_(observer ? std::move(observer) : std::make_shared<Observer>()) {}

  void sent() {
    update([](Stats& stats) { ++stats.requests; });
  }

  /// Gives the event its id.
  void attempted(AttemptEvent event) {
    event.id = ++attempts_;
    const Cause cause = cause_of(event.status);
    update([&](Stats& stats) {
      stats.bytes_received += event.bytes;
      if (cause == Cause::RateLimit || cause == Cause::DailyQuota) ++stats.refusals;
    });
    tell(&Observer::on_attempt, event);
  }

  void retrying(const RetryEvent& event) {
    update([&](Stats& stats) {
      ++stats.retries;
      stats.backoff_wait = after(Instant(stats.backoff_wait), event.delay).time_since_epoch();
    });
    tell(&Observer::on_retry, event);
  }

  void waiting(const WaitEvent& event) { tell(&Observer::on_wait, event); }

  void waited(Duration time) {
    update([time](Stats& stats) { stats.quota_wait += time; });
  }

  void sending_anonymously() {
    if (!told_anonymous_.exchange(true)) tell(&Observer::on_anonymous);
  }

  void store_failed(const Status& status) { tell(&Observer::on_store_error, status); }
  void cache_hit() { cache_hits_.fetch_add(1, std::memory_order_relaxed); }

  Stats stats() const {
    const std::lock_guard lock(mutex_);
    Stats stats = stats_;
    stats.cache_hits = cache_hits_;
    return stats;
  }

 private:
  template <class Member, class... Event>
  void tell(Member member, const Event&... event) {
    contained("An observer", [&] { (*observer_.*member)(event...); });
  }

  template <class Change>
  void update(Change change) {
    const std::lock_guard lock(mutex_);
    change(stats_);
  }

  const std::shared_ptr<Observer> observer_;
  mutable std::mutex mutex_;
  Stats stats_;
  std::atomic<std::uint64_t> attempts_ = 0;
  std::atomic<bool> told_anonymous_ = false;
  // Apart, because every calling thread counts its own hits.
  std::atomic<std::uint64_t> cache_hits_ = 0;
};

}  // namespace devknowledge::detail
