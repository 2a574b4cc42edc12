#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <utility>
#include <vector>

#include "devknowledge/detail/scheduler/arrivals.hpp"
#include "devknowledge/detail/scheduler/fetch.hpp"

namespace devknowledge::detail {

/// The order of the fetches that wait for a request. Interactive ones go first, as they came. Lists
/// take turns, a name each. Each function that returns a pointer gives null if there is none.
class FetchQueue {
 public:
  bool empty() const { return order_.empty(); }
  std::size_t bulk_count() const { return bulk_count_; }
  std::size_t interactive_count() const { return order_.size() - bulk_count_; }

  Fetch* first_interactive() const {
    return interactive_count() == 0 ? nullptr : order_.begin()->second.get();
  }
  Fetch* last_interactive() const {
    return interactive_count() == 0 ? nullptr : std::prev(bulk_begin())->second.get();
  }
  Fetch* first_bulk() const { return bulk_count_ == 0 ? nullptr : bulk_begin()->second.get(); }
  Fetch* last() const { return empty() ? nullptr : order_.rbegin()->second.get(); }

  /// The one with the earliest deadline.
  Fetch* most_urgent() const {
    return by_deadline_.empty() ? nullptr : by_deadline_.begin()->second;
  }

  Fetches all() const {
    Fetches fetches;
    for (const auto& [rank, fetch] : order_) fetches.push_back(fetch);
    return fetches;
  }

  /// The rank of a name that arrives now. `position` is its place in its list.
  Rank next_rank(Flow flow, std::size_t position) {
    ++sequence_;
    if (flow == Flow::Interactive) return {false, 0, sequence_};
    if (flow == Flow::List) return {true, turn_ + 1 + position, sequence_};
    backlog_turn_ = (std::max)(backlog_turn_, turn_) + 1;
    return {true, backlog_turn_, sequence_};
  }

  /// Lists that come later start from this turn.
  void had_turn(const Fetch& fetch) { turn_ = (std::max)(turn_, fetch.rank.turn); }

  /// Its rank, deadline and suspicion must not change while it is here.
  void add(Fetch& fetch) {
    order_.emplace(fetch.rank, fetch.shared_from_this());
    if (fetch.rank.bulk) ++bulk_count_;
    if (fetch.can_join_batch()) fetch.lane->queued.emplace(fetch.rank, &fetch);
    if (fetch.deadline != never)
      by_deadline_.emplace(std::pair(fetch.deadline, fetch.rank), &fetch);
  }

  /// The caller must own the fetch.
  void remove(Fetch& fetch) {
    by_deadline_.erase({fetch.deadline, fetch.rank});
    fetch.lane->queued.erase(fetch.rank);
    if (fetch.rank.bulk) --bulk_count_;
    order_.erase(fetch.rank);
  }

 private:
  using Order = std::map<Rank, std::shared_ptr<Fetch>>;

  Order::const_iterator bulk_begin() const { return order_.lower_bound({.bulk = true}); }

  Order order_;
  std::map<std::pair<Instant, Rank>, Fetch*> by_deadline_;
  std::size_t bulk_count_ = 0;
  std::uint64_t turn_ = 0;
  std::uint64_t backlog_turn_ = 0;
  std::uint64_t sequence_ = 0;
};

}  // namespace devknowledge::detail
