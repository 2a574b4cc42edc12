#pragma once

#include <algorithm>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "devknowledge/detail/base/contained.hpp"
#include "devknowledge/detail/request/request.hpp"
#include "devknowledge/detail/scheduler/fetch_table.hpp"

namespace devknowledge::detail {

/// Asks the calls' retry policies about a failure, and holds the waiters that are to try again.
class Backoffs {
 public:
  /// `resume` gets the waiters whose wait is over, and the time at which it began.
  Backoffs(const RequestContext& context, FetchTable& table,
           std::function<void(const Waiters&, Instant)> resume)
      : context_(context), table_(table), resume_(std::move(resume)) {}

  /// Counts the failure as an attempt of each waiter, and returns those whose policy gives up.
  /// `request` carried some or all of them, or is null.
  Waiters count_attempt(const Waiters& waiters, const FailedAttempt& failure,
                        const Request* request) {
    Waiters given_up;
    for (const Waiters& group : by_call_and_history(waiters)) {
      const bool sent = request != nullptr && was_in(*request, group);
      std::optional<Duration> wait = ask_policy(group, failure, sent);
      if (sent && renews_token(group, failure.status, *request)) wait = Duration::zero();
      if (!wait) {
        given_up.insert(given_up.end(), group.begin(), group.end());
        continue;
      }
      const Status last = group.front()->retrier->last();
      context_.monitor.retrying({query_of(group), last, *wait});
      hold(group, *wait, last);
    }
    return given_up;
  }

  /// Takes the waiters from their fetches for a while. Those that cannot wait so long fail.
  void hold(const Waiters& waiters, Duration wait, const Status& reason) {
    if (waiters.empty()) return;
    const Instant start = context_.now();
    const Instant end = after(start, wait);
    for (const auto& waiter : waiters) {
      table_.step_back(*waiter);
      const Instant deadline = waiter->call->deadline;
      if (deadline <= end && deadline != never) table_.settle(*waiter, cannot_wait(wait, reason));
    }
    const auto timer = timers_.emplace(timers_.end());
    *timer = context_.runtime.at(end, [this, timer, start, held = waiters]() mutable {
      timers_.erase(timer);
      std::erase_if(held, [](const auto& waiter) { return !waiter->is_open(); });
      resume_(held, start);
    });
  }

  void clear() { timers_.clear(); }

 private:
  // The names of one call that have always failed together need only one decision.
  static std::vector<Waiters> by_call_and_history(const Waiters& waiters) {
    std::map<std::pair<const ClientCall*, const Retrier*>, std::size_t> places;
    std::vector<Waiters> groups;
    for (const auto& waiter : waiters) {
      const auto [place, is_new] =
          places.try_emplace({waiter->call.get(), waiter->retrier.get()}, groups.size());
      if (is_new) groups.emplace_back();
      groups[place->second].push_back(waiter);
    }
    return groups;
  }

  static bool was_in(const Request& request, const Waiters& group) {
    return std::any_of(group.begin(), group.end(), [&request](const auto& waiter) {
      return waiter->fetch != nullptr && waiter->fetch->request == &request;
    });
  }

  static Query query_of(const Waiters& group) {
    Query query = group.front()->call->query;
    if (auto* documents = std::get_if<DocumentsQuery>(&query)) {
      for (const auto& waiter : group) documents->names.push_back(waiter->item().key);
    }
    return query;
  }

  std::optional<Duration> ask_policy(const Waiters& group, const FailedAttempt& failure,
                                     bool sent) const {
    const Waiter& first = *group.front();
    const auto retrier =
        std::make_shared<Retrier>(first.retrier ? *first.retrier : new_retrier(*first.call));
    for (const auto& waiter : group) waiter->retrier = retrier;
    std::optional<Duration> wait;
    contained("A retry policy",
              [&] { wait = retrier->failed(failure, first.call->deadline, sent); });
    return wait;
  }

  Retrier new_retrier(const ClientCall& call) const {
    const auto& own_policy = call.options.retry();
    return {own_policy ? *own_policy : context_.options.retry, context_.runtime.clock(),
            context_.attempt_timeout(call.query), is_costly(call.query)};
  }

  // A 401 earns one new token and one replay, whatever the policy says.
  static bool renews_token(const Waiters& group, const Status& status, const Request& request) {
    if (status.code() != StatusCode::Unauthenticated || group.front()->token_renewed) return false;
    for (const auto& waiter : group) waiter->token_renewed = true;
    return request.discard_token();
  }

  const RequestContext& context_;
  FetchTable& table_;
  const std::function<void(const Waiters&, Instant)> resume_;
  std::list<Pending> timers_;
};

}  // namespace devknowledge::detail
