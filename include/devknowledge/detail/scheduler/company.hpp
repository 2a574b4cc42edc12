#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <deque>
#include <optional>

#include "devknowledge/detail/scheduler/arrivals.hpp"

namespace devknowledge::detail {

/// The interactive names of a short batch, and when they came.
struct Gathering {
  std::size_t names = 0;
  Instant first = never;
  Instant last{};

  Duration span() const { return last - first; }
};

/// Decides how long a short batch waits for company, when quota is being spent faster than it
/// returns. Independent calls keep coming during such a wait, so it saves requests. Callers in a
/// loop do not, because they are the ones that wait. So when waits have held five times as much
/// silence as ever lay between the latest calls, those who wait are taken to be all the callers.
class Company {
 public:
  /// An interactive call has come, while `waiting` results are still owed.
  void arrived(std::size_t waiting, Instant now) {
    const Duration gap = now - last_arrival_.value_or(now);
    const bool was_held_up = last_arrival_.value_or(now) < last_wasted_wait_;
    last_arrival_ = now;
    if (gap < one_go) return;
    if (waiting >= most_waiting_) start_over();
    if (was_held_up) return;
    gaps_.push_back(gap);
    if (gaps_.size() > gaps_kept) gaps_.pop_front();
  }

  /// The batch leaves by then, even if the quota's pace would hold it longer.
  Instant wait_ends(const Gathering& batch, Instant now) const {
    if (!last_departure_) return {};
    if (now >= known_until_) return after(batch.last, (std::max)(proof() - silence_, batch.span()));
    return batch.names >= known_.names ? Instant() : after(batch.first, known_.span() * 2);
  }

  /// Whether independent calls are coming several times a second.
  bool is_crowded(Instant now) const {
    return now < after(last_useful_wait_, std::chrono::seconds(5)) &&
           longest_gap() < std::chrono::milliseconds(800);
  }

  /// A request has left. `waited` is its batch, if the quota held that back.
  void departed(const std::optional<Gathering>& waited, std::size_t waiting, Instant now) {
    if (waited && now >= known_until_)
      judge(*waited, waiting, now - last_departure_.value_or(now), now);
    last_departure_ = now;
  }

 private:
  // A quiet start lets eight requests go, which shows seven gaps.
  static constexpr std::size_t gaps_kept = 7;

  Duration longest_gap() const {
    return gaps_.empty() ? Duration() : *std::max_element(gaps_.begin(), gaps_.end());
  }

  // The silence that chance would hardly explain.
  Duration proof() const {
    const bool few_gaps_seen = gaps_.size() < 3;
    const Duration least = std::chrono::milliseconds(few_gaps_seen ? 1500 : 500);
    return (std::max)(longest_gap() * 5, least);
  }

  // A wait was wasted if it was mostly silence, and that slowed its callers by a third or more.
  void judge(const Gathering& batch, std::size_t waiting, Duration since_last_request,
             Instant now) {
    const Duration silence = now - batch.last;
    if (silence < batch.span() || silence * 4 < since_last_request) {
      last_useful_wait_ = now;
      return start_over();
    }
    last_wasted_wait_ = now;
    most_waiting_ = waiting;
    silence_ += silence;
    if (silence_ < proof()) return;
    silence_ = {};
    known_ = batch;
    known_until_ = after(now, proof() * trust_);
    trust_ = (std::min)(trust_ * 2, first_trust * 4);
  }

  // There are more callers than there seemed to be.
  void start_over() {
    silence_ = {};
    known_until_ = {};
    trust_ = first_trust;
  }

  // The belief is tested again after this many times the silence that proved it.
  static constexpr int first_trust = 3;

  std::deque<Duration> gaps_;  // Between the latest calls, unless a wasted wait came between.
  std::optional<Instant> last_arrival_;
  std::optional<Instant> last_departure_;
  Instant last_useful_wait_ = (Instant::min)();
  Instant last_wasted_wait_ = (Instant::min)();
  Duration silence_{};            // In the latest run of wasted waits.
  std::size_t most_waiting_ = 0;  // At the end of the last of them.
  Gathering known_;               // All the callers that there are.
  Instant known_until_{};
  int trust_ = first_trust;
};

}  // namespace devknowledge::detail
