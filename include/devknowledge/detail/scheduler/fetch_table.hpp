#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <utility>

#include "devknowledge/detail/cache/cache.hpp"
#include "devknowledge/detail/scheduler/fetch_queue.hpp"

namespace devknowledge::detail {

/// Who waits for what. It merges calls for the same key, moves fetches from state to state, and
/// hands each waiter its result once. Callers must own the waiters and fetches that they pass.
class FetchTable {
 public:
  FetchTable(FetchQueue& queue, Cache& cache, const Clock& clock)
      : queue_(queue), cache_(cache), clock_(clock) {}

  /// Whether nobody waits, not even in a backoff.
  bool empty() const { return open_waiters_ == 0; }

  std::size_t interactive_waiters() const { return interactive_waiters_; }

  /// Makes one item of a call wait for its key.
  std::shared_ptr<Waiter> add(const std::shared_ptr<ClientCall>& call, std::size_t index,
                              Rank rank) {
    auto waiter = std::make_shared<Waiter>(Waiter{call, index, rank});
    waiter->item().waiter = waiter.get();
    ++open_waiters_;
    if (!rank.bulk) ++interactive_waiters_;
    join(waiter);
    return waiter;
  }

  /// Gives a waiter that has no fetch the one for its key, which is queued if it is new.
  void join(const std::shared_ptr<Waiter>& waiter) {
    const std::shared_ptr<Fetch> fetch = find_or_create(*waiter);
    const bool is_new = fetch->state == Fetch::State::Done;
    if (fetch->state == Fetch::State::Queued) queue_.remove(*fetch);
    waiter->fetch = fetch.get();
    waiter->joined = clock_.now();
    ++waiter->rank.joins;
    enlist(waiter, *fetch);
    ++fetch->open;
    fetch->rank = is_new ? waiter->rank : (std::min)(fetch->rank, waiter->rank);
    fetch->deadline = (std::min)(fetch->deadline, waiter->call->deadline);
    fetch->suspicion = (std::max)(fetch->suspicion, waiter->suspicion);
    fetch->is_retry = fetch->is_retry || waiter->retrier != nullptr;
    fetch->cacheable = fetch->cacheable || waiter->call->options.cache() != CacheMode::Bypass;
    if (fetch->state == Fetch::State::Queued) queue_.add(*fetch);
    if (is_new) move(*fetch, Fetch::State::Queued);
  }

  /// Takes a waiter from its fetch, if it has one. A fetch is Done when its last waiter has left.
  void step_back(Waiter& waiter) {
    if (waiter.fetch == nullptr) return;
    const std::shared_ptr<Fetch> fetch = std::exchange(waiter.fetch, nullptr)->shared_from_this();
    --fetch->open;
    if (fetch->open == 0) move(*fetch, Fetch::State::Done);
  }

  /// The one place where a fetch changes its state.
  void move(Fetch& fetch, Fetch::State state) {
    if (fetch.state == Fetch::State::Queued) queue_.remove(fetch);
    fetch.state = state;
    fetch.request = nullptr;
    if (state == Fetch::State::Done) forget(fetch);
    if (state != Fetch::State::Queued) return;
    fetch.queued_at = clock_.now();
    queue_.add(fetch);
  }

  /// Moves those that are not Done.
  void move(const Fetches& fetches, Fetch::State state) {
    for (const auto& fetch : fetches) {
      if (!is_done(fetch)) move(*fetch, state);
    }
  }

  /// The waiter no longer waits, and its item is left to the caller.
  void release(Waiter& waiter) {
    waiter.item().waiter = nullptr;
    --open_waiters_;
    if (!waiter.rank.bulk) --interactive_waiters_;
    step_back(waiter);
  }

  void settle(Waiter& waiter, HeldResult result) {
    release(waiter);
    waiter.call->settle(waiter.index, std::move(result));
  }

  /// Offers the cache a result for this fetch, and returns it for the waiters.
  HeldResult keep(const Fetch& fetch, Result<Reply> result) {
    if (!fetch.cacheable) return result;
    return cache_.keep(fetch.query(), fetch.key, std::move(result));
  }

  /// Gives the cache and every waiter the result.
  void deliver(const std::shared_ptr<Fetch>& fetch, Result<Reply> result) {
    const Waiters waiters = waiters_of({fetch});
    if (waiters.empty()) return;
    HeldResult held = keep(*fetch, std::move(result));
    for (std::size_t i = 0; i + 1 < waiters.size(); ++i) settle(*waiters[i], held);
    settle(*waiters.back(), std::move(held));
  }

  /// Fails the waiters of a queued fetch whose deadline is not after `time`.
  void fail_before(const std::shared_ptr<Fetch>& fetch, Instant time, const Status& status) {
    Instant next_deadline = never;
    for (const auto& waiter : waiters_of({fetch})) {
      const Instant deadline = waiter->call->deadline;
      if (deadline <= time && deadline != never) {
        settle(*waiter, status);
      } else {
        next_deadline = (std::min)(next_deadline, deadline);
      }
    }
    if (is_done(fetch)) return;
    queue_.remove(*fetch);
    fetch->deadline = next_deadline;
    queue_.add(*fetch);
  }

 private:
  // After a backoff a waiter may find its old fetch, which others have kept and which still lists
  // it.
  static void enlist(const std::shared_ptr<Waiter>& waiter, Fetch& fetch) {
    if (waiter->place < fetch.waiters.size() && fetch.waiters[waiter->place] == waiter) return;
    waiter->place = fetch.waiters.size();
    fetch.waiters.push_back(waiter);
  }

  std::shared_ptr<Fetch> find_or_create(const Waiter& waiter) {
    const ClientCall& call = *waiter.call;
    const std::shared_ptr<Lane> lane = lane_for(call);
    if (const auto found = lane->fetches.find(waiter.item().key); found != lane->fetches.end()) {
      Fetch& existing = *found->second;
      const bool wants_fresh = call.options.cache() != CacheMode::Use;
      if (!wants_fresh || existing.state != Fetch::State::Sent) return existing.shared_from_this();
      // Its reply may be older than this call, and must not replace the newer one in the cache.
      if (call.options.cache() == CacheMode::Refresh) existing.cacheable = false;
      lane->fetches.erase(found);
    }
    auto fetch = std::make_shared<Fetch>();
    fetch->key = waiter.item().key;
    fetch->lane = lane;
    fetch->first_call = waiter.call;
    lane->fetches.emplace(fetch->key, fetch.get());
    if (fetch->from_list()) ++lane->fetches_from_lists;
    return fetch;
  }

  std::shared_ptr<Lane> lane_for(const ClientCall& call) {
    const Shape shape = Shape::of(call.query);
    const Lane::Key key{shape.view, shape.fields, call.options.batch_group(), call.private_lane};
    std::shared_ptr<Lane>& lane = lanes_[key];
    if (!lane)
      lane = std::make_shared<Lane>(Lane{key, std::holds_alternative<DocumentsQuery>(call.query)});
    return lane;
  }

  void forget(Fetch& fetch) {
    Lane& lane = *fetch.lane;
    if (fetch.from_list()) --lane.fetches_from_lists;
    if (lane.fetches_from_lists == 0) lane.list_sizer = BatchSizer();
    const auto listed = lane.fetches.find(fetch.key);
    if (listed == lane.fetches.end() || listed->second != &fetch) return;
    lane.fetches.erase(listed);
    if (lane.fetches.empty()) lanes_.erase(lane.key);
  }

  FetchQueue& queue_;
  Cache& cache_;
  const Clock& clock_;
  std::map<Lane::Key, std::shared_ptr<Lane>> lanes_;
  std::size_t open_waiters_ = 0;
  std::size_t interactive_waiters_ = 0;
};

}  // namespace devknowledge::detail
