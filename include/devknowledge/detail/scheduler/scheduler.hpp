#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "devknowledge/detail/scheduler/departure_planner.hpp"

namespace devknowledge::detail {

/// Decides what leaves when, for one quota group. A request is filled only once the quota has
/// admitted it, so that it carries all that has come in the meantime. docs/architecture.md lists
/// the rules.
class Scheduler {
 public:
  /// `wake` must lead to a call of dispatch(), once the running callback has returned.
  Scheduler(QuotaGroup group, const RequestContext& context, const Quotas& quotas, Cache& cache,
            const std::function<void()>& wake)
      : context_(context),
        wake_(wake),
        per_request_(group == QuotaGroup::Documents ? max_batch_names : 1),
        gate_(group, quotas, context.runtime, context.monitor, wake),
        table_(queue_, cache, context.runtime.clock()),
        searches_(table_),
        link_(context.options.attempt_timeout),
        arrivals_(per_request_),
        pacing_(arrivals_, company_),
        replies_(context, table_, queue_, searches_, health_, wake),
        flights_(context, table_, replies_, health_, link_, wake),
        planner_({context, queue_, searches_, health_, flights_, link_, pacing_}) {}

  bool is_idle() const { return table_.empty(); }

  /// Whether the service has lately failed every attempt.
  bool service_is_failing() {
    if (is_idle()) health_.forget_old_failures(context_.now());
    return health_.is_failing();
  }

  /// Takes on the open items of a call.
  void add(const std::shared_ptr<ClientCall>& call) {
    const Instant now = context_.now();
    if (is_idle()) {
      health_.forget_old_failures(now);
      link_.restart();
    }
    const bool has_key = call->items.size() > 1 || !call->items.front().key.empty();
    if (!context_.options.batching || !has_key) call->private_lane = ++private_lanes_;
    const Flow flow = arrivals_.arrived(call->options.priority(), call->open, now, is_idle());
    if (flow == Flow::Interactive) company_.arrived(table_.interactive_waiters(), now);
    const bool goes_on = queue_.bulk_count() > 0 || (call->list && call->list->under_way);
    if (flow != Flow::Interactive && !goes_on) pacing_.new_bulk_job();

    std::size_t position = 0;
    for (std::size_t i = 0; i < call->items.size(); ++i) {
      if (!call->is_open(i)) continue;
      const std::shared_ptr<Waiter> waiter = table_.add(call, i, queue_.next_rank(flow, position));
      ++position;
      if (waiter->fetch == queue_.last_interactive()) fail_if_too_far_back(*waiter->fetch);
    }
    wake_();
  }

  /// A call gives up on one item. Returns what was holding that up, if anything is known.
  Status leave(const Item& item) {
    Status why = obstacle(*item.waiter);
    table_.release(*item.waiter);
    wake_();
    return why;
  }

  /// Sends all that may leave now, and sees to it that it is woken for the rest.
  void dispatch() {
    const Instant start = context_.now();
    flights_.drop_abandoned();
    std::optional<Departure> next = planner_.next();
    while (next && next->not_before <= context_.now() && depart(*next)) next = planner_.next();
    if (weigh_bulk()) return wake_();
    fail_hopeless();
    if (!next || is_idle()) gate_.stand_down();
    if (is_idle()) replies_.stand_down();
    const Instant alarm = next_change(next, start);
    gate_.announce_wait(alarm);
    alarm_ = alarm == never || is_idle() ? nullptr : context_.runtime.at(alarm, wake_);
  }

 private:
  // Returns whether the quota let it go.
  bool depart(const Departure& departure) {
    const Fetch* urgent = queue_.most_urgent();
    const bool waited = gate_.has_held_back();
    auto permit =
        gate_.admit(departure.claim(context_.now()), urgent != nullptr ? urgent->deadline : never);
    if (!permit) replies_.fail_waiting(permit.status());
    if (!permit || !*permit) return false;
    Batch batch = fill(departure);
    batch.sent_in_outage = health_.is_down();
    const bool with_bulk = departure.bulk || batch.fetches.back()->rank.bulk;
    flights_.send(std::move(batch), std::move(*permit));
    planner_.departed(with_bulk);
    company_.departed(waited ? departure.gathering : std::nullopt, table_.interactive_waiters(),
                      context_.now());
    return true;
  }

  Batch fill(const Departure& departure) {
    if (departure.kind == Departure::Kind::ServiceTest) return service_test();
    Batch batch;
    if (departure.kind == Departure::Kind::Probe) {
      batch.search = departure.bulk ? searches_.take_bulk() : searches_.take_interactive();
      batch.fetches = batch.search->take_probe();
      return batch;
    }
    std::size_t url_bytes = 0;
    for (Fetch* fetch : departure.batch) {
      if (context_.capabilities.names_in_url) url_bytes += bytes_in_url(fetch->key);
      if (url_bytes > max_url_bytes) break;
      queue_.had_turn(*fetch);
      batch.fetches.push_back(fetch->shared_from_this());
    }
    return batch;
  }

  // Broken pages are often neighbours in a list, so the name comes from the queue's far end.
  Batch service_test() {
    if (const ServiceHealth::Control* control = health_.next_test())
      return {{fetch_for(*control)}, Batch::Purpose::Control};
    Fetch* chosen = planner_.newcomer() != nullptr ? planner_.newcomer() : queue_.last();
    if (chosen == nullptr) return {searches_.take_one_suspect(), Batch::Purpose::Test};
    return {{chosen->shared_from_this()}, Batch::Purpose::Test};
  }

  std::shared_ptr<Fetch> fetch_for(const ServiceHealth::Control& control) {
    const auto call = std::make_shared<ClientCall>(
        ClientCall{.query = control.query,
                   .options = CallOptions().cache(CacheMode::Bypass).retry(no_retry),
                   .items = {{control.key}},
                   .open = 1,
                   .private_lane = ++private_lanes_});
    return table_.add(call, 0, queue_.next_rank(Flow::Interactive, 0))->fetch->shared_from_this();
  }

  // Returns whether bulk has turned out to fit in what is left of the quota, or no longer to.
  bool weigh_bulk() {
    const std::optional<int> free_slots = gate_.free_slots();
    if (!free_slots || queue_.bulk_count() == 0) return false;
    const std::shared_ptr<ListProgress>& list = queue_.last()->first_call->list;
    const std::size_t names = queue_.bulk_count() + (list ? list->names_to_come.load() : 0);
    const std::size_t requests = (names + per_request_ - 1) / per_request_;
    return pacing_.weigh_bulk(requests, static_cast<std::size_t>(*free_slots));
  }

  void fail_if_too_far_back(Fetch& last) {
    if (last.deadline == never) return;
    const std::size_t requests_ahead = (queue_.interactive_count() - 1) / per_request_;
    fail_if_late(last, gate_.least_wait_behind(requests_ahead));
  }

  void fail_hopeless() {
    while (Fetch* urgent = queue_.most_urgent()) {
      if (!fail_if_late(*urgent, gate_.least_wait())) break;
    }
  }

  // Fails the calls whose deadline comes before the quota lets their reply come.
  bool fail_if_late(Fetch& fetch, Duration wait) {
    const Instant reply_comes =
        after(after(context_.now(), wait), link_.round_trip().value_or(Duration()));
    if (wait <= Duration::zero() || reply_comes < fetch.deadline) return false;
    table_.fail_before(fetch.shared_from_this(), reply_comes,
                       cannot_wait(wait, gate_.minute_spent(wait)));
    return true;
  }

  Status obstacle(const Waiter& waiter) const {
    if (waiter.retrier) return waiter.retrier->last();
    if (waiter.fetch != nullptr && waiter.fetch->request != nullptr)
      return waiter.fetch->request->stalled(".");
    if (Status outage = replies_.outage().status(); !outage.ok()) return outage;
    if (Status quota = gate_.obstacle(); !quota.ok()) return quota;
    return flights_.newest() != nullptr ? flights_.newest()->stalled(".") : Status();
  }

  // When the answer for `next` may change. The gate has a timer of its own.
  Instant next_change(const std::optional<Departure>& next, Instant since) const {
    Instant soonest = never;
    for (const Instant time : {planner_.last_moment(), next ? next->not_before : never,
                               next ? next->patience.until : never}) {
      if (time > since) soonest = (std::min)(soonest, time);
    }
    return soonest;
  }

  const RequestContext& context_;
  const std::function<void()> wake_;
  const std::size_t per_request_;
  QuotaGate gate_;
  FetchQueue queue_;
  FetchTable table_;
  NameSearches searches_;
  ServiceHealth health_;
  LinkCapacity link_;
  Arrivals arrivals_;
  Company company_;
  Pacing pacing_;
  ReplyHandler replies_;
  Flights flights_;
  DeparturePlanner planner_;
  std::uint64_t private_lanes_ = 0;
  Pending alarm_;
};

}  // namespace devknowledge::detail
