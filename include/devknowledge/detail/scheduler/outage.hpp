#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

#include "devknowledge/detail/request/error_kinds.hpp"
#include "devknowledge/detail/scheduler/backoffs.hpp"
#include "devknowledge/detail/scheduler/batch.hpp"
#include "devknowledge/detail/scheduler/service_health.hpp"

namespace devknowledge::detail {

/// While the service is down, one failed request counts as an attempt of all who wait. So each call
/// ends by its own policy, at the cost of a few requests in all.
class Outage {
 public:
  Outage(const RequestContext& context, FetchTable& table, FetchQueue& queue,
         NameSearches& searches, const ServiceHealth& health, Backoffs& backoffs)
      : context_(context),
        table_(table),
        queue_(queue),
        searches_(searches),
        health_(health),
        backoffs_(backoffs) {}

  /// The latest failure; OK unless the service is down.
  Status status() const { return health_.is_down() && latest_ ? latest_->status : Status(); }

  /// A test stands for all the bulk that waits, and for the calls that were waiting when it left.
  void share(const Batch& batch, const FailedAttempt& failure, const Request& request) {
    latest_ = failure;
    Waiters waiters = waiters_of(batch.fetches);
    if (batch.purpose != Batch::Purpose::Work) {
      searches_.call_off();
      for (const auto& waiter : waiters_of(queue_.all())) {
        if (waiter->rank.bulk || waiter->joined <= failure.started) waiters.push_back(waiter);
      }
    }
    charge(waiters, failure, &request);
  }

  /// Backoffs of one step end a little apart, and one test serves them all.
  void resume(const Waiters& waiters, Instant backoff_began) {
    const bool just_tested = health_.is_down() && latest_ && latest_->started > backoff_began &&
                             context_.now() - latest_->ended < std::chrono::seconds(1);
    if (just_tested) return charge(waiters, *latest_, nullptr);
    for (const auto& waiter : waiters) table_.join(waiter);
  }

 private:
  /// A list that is under way has much to lose, so for this long it spends no attempts.
  static constexpr Duration patience_of_lists = std::chrono::minutes(6);

  void charge(const Waiters& waiters, const FailedAttempt& failure, const Request* request) {
    const Duration age = context_.now() - health_.failing_since();
    Waiters patient;
    Waiters others;
    for (const auto& waiter : waiters) {
      waiter->suspicion = Suspicion::None;
      const ListProgress* list = waiter->call->list.get();
      const bool is_patient = list != nullptr && list->under_way && age <= patience_of_lists;
      (is_patient ? patient : others).push_back(waiter);
    }
    backoffs_.hold(patient, pause_at(age, failure.status), failure.status);
    for (const auto& waiter : backoffs_.count_attempt(others, failure, request))
      table_.settle(*waiter, as_outage(waiter->retrier->last()));
  }

  static Duration pause_at(Duration age, const Status& failure) {
    using std::chrono::seconds;
    const Duration own = std::clamp<Duration>(age / 2, seconds(1), seconds(15));
    return std::clamp(failure.retry_after().value_or(own), own, patience_of_lists);
  }

  const RequestContext& context_;
  FetchTable& table_;
  FetchQueue& queue_;
  NameSearches& searches_;
  const ServiceHealth& health_;
  Backoffs& backoffs_;
  std::optional<FailedAttempt> latest_;
};

}  // namespace devknowledge::detail
