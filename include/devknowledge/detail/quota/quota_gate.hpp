#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "devknowledge/detail/quota/advice.hpp"
#include "devknowledge/detail/quota/shared_quota.hpp"
#include "devknowledge/detail/runtime/monitor.hpp"

namespace devknowledge::detail {

/// The quotas that a client keeps to. Without a ledger, it is not paced.
struct Quotas {
  std::shared_ptr<QuotaLedger> ledger;
  SharedQuota& shared;
  StoreLink& store;
  bool anonymous;
};

/// Says whether one group's next request may leave: by this process's ledger, and then by the
/// store's shared quota. It has no queue and knows no calls.
class QuotaGate {
 public:
  /// Leave to make one attempt. Destroying it tells the quota what the attempt used.
  class Permit {
   public:
    explicit Permit(QuotaGate& gate) : gate_(gate), refusals_before_(gate.refusals_) {
      ++gate.permits_;
    }
    Permit(const Permit&) = delete;
    Permit& operator=(const Permit&) = delete;
    ~Permit() { gate_.release(*this); }

    void set_spent(Spent spent) { spent_ = spent; }
    /// The service refused the attempt for quota.
    void refused(const Status& status) {
      spent_ = Spent::Refused;
      gate_.pause(status);
    }

   private:
    friend class QuotaGate;
    QuotaGate& gate_;
    std::uint64_t refusals_before_;
    Spent spent_ = Spent::Nothing;
    std::string ticket_;
  };

  /// `wake` is called when admit() may have another answer.
  QuotaGate(QuotaGroup group, const Quotas& quotas, Runtime& runtime, Monitor& monitor,
            std::function<void()> wake)
      : group_(group),
        limits_(quotas.ledger ? limits_of(group, quotas.anonymous) : std::span<const Limit>()),
        quotas_(quotas),
        runtime_(runtime),
        monitor_(monitor),
        wake_(std::move(wake)) {}

  /// Null if the request must wait, and an error if the day's quota is spent. `deadline` bounds the
  /// wait for a store.
  Result<std::unique_ptr<Permit>> admit(Claim claim, Instant deadline) {
    if (!day_spent_.ok()) return std::exchange(day_spent_, {});
    if (reserving_) return nullptr;
    if (reserved_) return pass(std::move(reserved_));
    if (permits_ >= max_permits_) return nullptr;
    if (limits_.empty()) return std::make_unique<Permit>(*this);
    if (!quotas_.ledger->keeps_headroom(limits_)) claim.pace = Pace::AtOnce;
    if (is_closed_to(claim)) return nullptr;
    // A store sees every process's requests, so its headroom is the one that counts.
    const bool shared = quotas_.store.usable();
    const Pace own_pace = shared ? Pace::AtOnce : claim.pace;
    if (const std::optional<Delay> delay = quotas_.ledger->try_acquire(limits_, own_pace, now())) {
      close(*delay, claim);
      return nullptr;
    }
    if (!shared) return pass(std::make_unique<Permit>(*this));
    reserve(claim, deadline);
    return nullptr;
  }

  /// Nothing is waiting any more.
  void stand_down() {
    if (reserving_) return;
    reserved_.reset();
    end_wait();
  }

  /// Whether the quota has held a request back since the last one left.
  bool has_held_back() const { return closure_.has_value(); }

  /// Known only while the client's own pacing holds a request back.
  std::optional<int> free_slots() const {
    if (!is_closed() || closure_->delay.reason == Delay::Reason::Refusal) return std::nullopt;
    return closure_->delay.free_slots;
  }

  /// Tells the observer of a new wait. One that keeps headroom ends by `patience_ends`.
  void announce_wait(Instant patience_ends) {
    if (!is_closed() || closure_->announced) return;
    closure_->announced = true;
    const Delay::Reason reason = closure_->delay.reason;
    Instant end = closure_->until;
    if (reason == Delay::Reason::Headroom) end = (std::min)(end, patience_ends);
    monitor_.waiting({group_, end - runtime_.clock().now(), reason == Delay::Reason::Refusal});
  }

  /// The least time before any request can leave.
  Duration least_wait() const {
    if (!is_closed() || closure_->delay.reason == Delay::Reason::Headroom) return {};
    return closure_->until - runtime_.clock().now();
  }

  /// The same for a request that has `ahead` others before it.
  Duration least_wait_behind(std::size_t ahead) const {
    if (limits_.empty()) return {};
    return (std::max)(least_wait(), quotas_.ledger->least_wait(limits_.front(), ahead, now()));
  }

  /// Why requests wait; OK if it is not for quota.
  Status obstacle() const {
    return is_closed() ? minute_spent(closure_->until - runtime_.clock().now()) : Status();
  }

  Status minute_spent(Duration wait) const {
    return spent("The quota for this minute allows the next request in " + describe(wait) + '.',
                 wait, StopReason::None);
  }

 private:
  // The quota's last answer, which stands until then.
  struct Closure {
    Claim claim;
    Delay delay;
    Instant until;
    bool announced = false;
  };

  // Whatever the quota allows may go at once, within what a process's sockets can bear.
  int most_in_flight() const {
    if (limits_.empty()) return 100;
    return std::clamp(quotas_.ledger->rate(limits_.front()).limit, 100, 500);
  }

  Moment now() const { return Moment::now(runtime_.clock()); }

  bool is_closed() const { return closure_ && runtime_.clock().now() < closure_->until; }

  bool is_closed_to(Claim claim) const {
    if (!is_closed()) return false;
    return closure_->delay.reason != Delay::Reason::Headroom || closure_->claim == claim;
  }

  Status spent(std::string message, Duration wait, StopReason why) const {
    if (quotas_.anonymous) message += ' ' + std::string(key_advice);
    return {StatusCode::ResourceExhausted,
            std::move(message),
            {.reason = "RATE_LIMIT_EXCEEDED", .retry_after = wait, .stop_reason = why}};
  }

  std::unique_ptr<Permit> pass(std::unique_ptr<Permit> permit) {
    end_wait();
    return permit;
  }

  void reserve(Claim claim, Instant deadline) {
    reserved_ = std::make_unique<Permit>(*this);
    reserved_->ticket_ = SharedQuota::new_ticket();
    const Moment time = now();
    const Duration waited = closure_ ? time.instant - waiting_since_ : Duration();
    const auto answered = [this, claim](std::optional<Delay> delay) {
      if (delay) {
        reserved_->ticket_.clear();
        reserved_.reset();
        close(*delay, claim);
      }
      wake_();
      reserving_.reset();
    };
    reserving_ = quotas_.shared.reserve(quotas_.store, limits_, reserved_->ticket_, claim, waited,
                                        time, deadline, answered);
  }

  void close(const Delay& delay, Claim claim) {
    const Moment time = now();
    if (delay.reason == Delay::Reason::Day) {
      const Duration wait = until_quota_day_ends(time.wall);
      day_spent_ = spent("The quota for today is spent. " + daily_quota_advice(wait, time.wall),
                         wait, StopReason::DailyQuota);
      return wake_();
    }
    if (!closure_) waiting_since_ = time.instant;
    closure_ = {claim, delay, after(time.instant, (std::max)(delay.wait, Duration(1)))};
    timer_ = runtime_.at(closure_->until, wake_);
  }

  void end_wait() {
    if (!closure_) return;
    monitor_.waited(runtime_.clock().now() - waiting_since_);
    closure_.reset();
    timer_.reset();
  }

  // After a refusal one request goes alone, and each that passes doubles the number.
  void pause(const Status& status) {
    if (limits_.empty()) return;
    ++refusals_;
    max_permits_ = 1;
    const QuotaLedger::Pause pause = quotas_.ledger->refused(limits_, status, now());
    // A store cannot say why a window is paused, so others would wait where they should fail.
    if (cause_of(status) == Cause::DailyQuota && pause.limit != kAnswersPerDay) return;
    quotas_.shared.pause(quotas_.store, pause.limit, pause.length);
  }

  void release(const Permit& permit) {
    --permits_;
    if (limits_.empty()) return;
    if (permit.refusals_before_ == refusals_ && permit.spent_ > Spent::Refused)
      max_permits_ = (std::min)(max_permits_ * 2, most_permits_);
    quotas_.ledger->release(limits_, permit.spent_, now());
    if (!permit.ticket_.empty())
      quotas_.shared.settle(quotas_.store, limits_, permit.ticket_, permit.spent_, now());
    // A slot that was not used is free at once, so the last answer no longer stands.
    if (permit.spent_ == Spent::Nothing && closure_) closure_->until = {};
  }

  const QuotaGroup group_;
  const std::span<const Limit> limits_;
  const Quotas& quotas_;
  Runtime& runtime_;
  Monitor& monitor_;
  const std::function<void()> wake_;
  const int most_permits_ = most_in_flight();
  int max_permits_ = most_permits_;
  int permits_ = 0;
  std::uint64_t refusals_ = 0;
  std::optional<Closure> closure_;
  Instant waiting_since_{};
  Status day_spent_;
  Pending timer_;
  Pending reserving_;
  std::unique_ptr<Permit> reserved_;
};

}  // namespace devknowledge::detail
