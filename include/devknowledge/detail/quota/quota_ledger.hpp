#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <mutex>
#include <optional>
#include <string>

#include "devknowledge/detail/base/quota_time.hpp"
#include "devknowledge/detail/quota/headroom.hpp"
#include "devknowledge/detail/quota/stated_limit.hpp"
#include "devknowledge/detail/quota/window.hpp"
#include "devknowledge/quota.hpp"

namespace devknowledge::detail {

/// Why a request may not go yet.
struct Delay {
  enum class Reason {
    Headroom,  ///< Slots are free, but its Pace leaves them to others.
    Limit,     ///< No slot is free.
    Refusal,   ///< The service has refused a request.
    Day,       ///< The day's quota is spent, which is too long to wait for.
  };
  Reason reason;
  Duration wait{};
  int free_slots = 0;
};

/// Raises `longest` to the delay, if any, that one window's limit or pause imposes.
inline void weigh(const WindowState& window, int limit, bool daily, std::optional<Delay>& longest) {
  const bool paused = window.paused_for > Duration::zero();
  if (!paused && window.used < limit) return;
  Delay delay{paused ? Delay::Reason::Refusal : Delay::Reason::Limit,
              usage_of(window, limit).frees_in};
  if (longest && longest->reason == Delay::Reason::Day) return;
  if (daily) delay.reason = Delay::Reason::Day;
  if (!longest || daily || delay.wait > longest->wait) longest = delay;
}

/// What a finished request used.
enum class Spent { Nothing, Refused, Minute, MinuteAndDay };

/// What this process has used of a quota. It only decides: its callers pass the time in, and do the
/// waiting. Thread-safe.
class QuotaLedger {
 public:
  /// How long a window is closed after a refusal.
  struct Pause {
    Limit limit;
    Duration length;
  };

  explicit QuotaLedger(const QuotaLimits& limits)
      : period_(std::clamp<Duration>(limits.window, {}, std::chrono::hours(24))),
        keeps_headroom_(limits.headroom) {
    const std::array values{limits.documents, limits.search, limits.answers, limits.answers_per_day,
                            no_limit};
    for (std::size_t i = 0; i < values.size(); ++i) {
      windows_[i].configured = {(std::max)(values[i], 1), period_};
      windows_[i].rate = windows_[i].configured;
    }
  }

  /// As configured.
  Duration period() const { return period_; }

  /// Answers are too few to be spread out, and spend several limits.
  bool keeps_headroom(std::span<const Limit> limits) const {
    return keeps_headroom_ && limits.size() == 1;
  }

  /// Takes a slot in each of the windows, or in none.
  std::optional<Delay> try_acquire(std::span<const Limit> limits, Pace pace, Moment now) {
    const std::lock_guard lock(mutex_);
    std::optional<Delay> delay;
    for (const Limit limit : limits) {
      const Window& window = windows_[limit];
      const WindowState use = state(limit, now);
      const bool daily_pause = window.paused_for_the_day && use.paused_for > Duration::zero();
      weigh(use, window.rate.limit, limit == kAnswersPerDay || daily_pause, delay);
    }
    if (!delay && pace != Pace::AtOnce) delay = keep_headroom(windows_[limits.front()], pace, now);
    if (delay) return delay;
    for (const Limit limit : limits) {
      ++windows_[limit].in_flight;
      windows_[limit].last_taken = now.instant;
    }
    return std::nullopt;
  }

  /// The least time before a request can leave that has `ahead` others before it.
  Duration least_wait(Limit limit, std::size_t ahead, Moment now) {
    const std::lock_guard lock(mutex_);
    const Window& window = windows_[limit];
    const auto used = static_cast<std::size_t>(state(limit, now).used);
    const auto slots = static_cast<std::size_t>(window.rate.limit);
    const Duration whole_windows = window.rate.period * static_cast<int>(ahead / slots);
    const std::size_t wanted = used + ahead % slots;
    if (wanted < slots) return whole_windows;
    return whole_windows + frees_in(window, wanted - slots, now);
  }

  void release(std::span<const Limit> limits, Spent spent, Moment now) {
    const std::lock_guard lock(mutex_);
    for (const Limit limit : limits) {
      Window& window = windows_[limit];
      --window.in_flight;
      const Duration time = hold(limit, window.rate, spent, now);
      if (time > Duration::zero()) window.slots.push_back(now.plus(time));
      if (spent == Spent::MinuteAndDay) window.refusals_in_a_row = 0;
    }
  }

  /// Pauses the window that a refusal points to, and adopts the limit that it states.
  Pause refused(std::span<const Limit> limits, const Status& status, Moment now) {
    using std::chrono::seconds;
    const bool daily = cause_of(status) == Cause::DailyQuota;
    const Limit limit = refusing_limit(limits, status, daily);
    const std::lock_guard lock(mutex_);
    Window& window = windows_[limit];
    // Refusals that come during a pause were sent before it, and do not lengthen the next one.
    if (now.has_reached(window.paused_until)) ++window.refusals_in_a_row;
    const Duration backoff = seconds(1 << std::clamp(window.refusals_in_a_row - 1, 0, 5));
    const Duration longest = daily ? Window::belief_lasts : period_ + seconds(1);
    const Duration pause = (std::min)(retry_hint(status, now.wall).value_or(backoff), longest);
    if (now.until(window.paused_until) < pause) {
      window.paused_until = now.plus(pause);
      window.paused_for_the_day = daily;
    }
    if (const std::optional<Rate> stated = daily ? std::nullopt : rate_to_adopt(limit, status))
      window.adopt(*stated, now);
    return {limit, pause};
  }

  QuotaUsage usage(Limit limit, Moment now) {
    const std::lock_guard lock(mutex_);
    const WindowState window = state(limit, now);
    return usage_of(window, windows_[limit].rate.limit);
  }

  Rate rate(Limit limit) {
    const std::lock_guard lock(mutex_);
    return windows_[limit].rate;
  }

  /// How long from now a finished request keeps its slot.
  static Duration hold(Limit limit, Rate rate, Spent spent, Moment now) {
    if (spent == Spent::Nothing) return {};
    if (limit != kAnswersPerDay) return rate.period;
    // Counting too few costs one refusal; counting too many would waste answers.
    return spent == Spent::MinuteAndDay ? until_quota_day_ends(now.wall) : Duration();
  }

 private:
  // The slots of requests in flight come last, and free a period from now at the soonest.
  static Duration frees_in(const Window& window, std::size_t slot, Moment now) {
    return slot < window.slots.size() ? now.until(window.slots[slot]) : window.rate.period;
  }

  static std::optional<Delay> keep_headroom(const Window& window, Pace pace, Moment now) {
    const int used = window.in_flight + static_cast<int>(window.slots.size());
    const auto frees = [&](int slot) {
      return frees_in(window, static_cast<std::size_t>(slot), now);
    };
    const Duration wait = Headroom(window.rate.limit, window.rate.period)
                              .wait(pace, used, frees, now.instant - window.last_taken);
    if (wait <= Duration::zero()) return std::nullopt;
    return Delay{Delay::Reason::Headroom, wait, window.rate.limit - used};
  }

  // A project's limits are known to be by the minute. Nothing is known of an address's, so there
  // the refusal must name the period. A limit by the hour would block for too long if it were
  // wrong.
  std::optional<Rate> rate_to_adopt(Limit limit, const Status& refusal) const {
    constexpr Duration minute = std::chrono::minutes(1);
    const StatedLimit stated = stated_limit(refusal);
    if (stated.requests < 1 || stated.requests >= windows_[limit].configured.limit)
      return std::nullopt;
    if (!stated.period && limit == kAnonymous) return std::nullopt;
    const Duration period = stated.period.value_or(minute);
    if (period <= Duration::zero() || period > minute) return std::nullopt;
    return Rate{static_cast<int>(stated.requests), period == minute ? period_ : period};
  }

  WindowState state(Limit limit, Moment now) {
    Window& window = windows_[limit];
    return window.state(now, hold(limit, window.rate, Spent::MinuteAndDay, now));
  }

  static Limit refusing_limit(std::span<const Limit> limits, const Status& status, bool daily) {
    if (limits.size() == 1) return limits.front();
    std::string metric(status.metadata("quota_metric"));
    for (const QuotaViolation& violation : status.details().quota_violations) {
      metric += violation.metric + violation.id;
    }
    if (contains(lower(metric), "search")) return kSearch;
    return daily ? kAnswersPerDay : kAnswers;
  }

  const Duration period_;
  const bool keeps_headroom_;
  std::mutex mutex_;
  std::array<Window, kLimitCount> windows_{};
};

}  // namespace devknowledge::detail
