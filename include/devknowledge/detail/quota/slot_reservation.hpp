#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "devknowledge/detail/quota/quota_ledger.hpp"
#include "devknowledge/store.hpp"

namespace devknowledge::detail {

/// A slot is first held for this much longer, which covers the way to the service if the process
/// dies before it can settle the true end.
inline constexpr Duration unsettled_margin = std::chrono::seconds(1);

inline Result<std::vector<WindowState>> one_for_each(Result<std::vector<WindowState>> states,
                                                     std::size_t windows) {
  if (!states || states->size() == windows) return states;
  return Status(StatusCode::Internal, "The store did not give one state for each quota window.");
}

/// Takes a slot in a Store. It blocks, so it runs on the store's thread.
///
/// A store knows only limits. Headroom needs no more: asking about a window with a lower limit
/// tells when an earlier slot frees, and reserving with one takes a slot only if few are taken.
struct SlotReservation {
  /// Nothing if the slot is taken.
  using Answer = Result<std::optional<Delay>>;

  std::span<const Limit> limits;
  std::vector<QuotaWindow> windows;  ///< One for each of `limits`.
  Duration period;
  std::string ticket;
  Claim claim;
  Duration waited;

  Answer operator()(Store& store) {
    if (claim.pace == Pace::AtOnce) return reserve(store, windows);
    if (claim.bulk) {
      // At its own pace, bulk would take each slot before a waiting call is allowed to.
      const auto mark = one_for_each(store.inspect(waiting_mark({})), 1);
      if (!mark) return mark.status();
      if (mark->front().used > 0) claim.pace = Pace::Steady;
    }
    Answer quick = reserve_below(store, headroom().always_free(claim.pace));
    if (!quick || !*quick) return quick;
    return reserve_with_headroom(store);
  }

 private:
  const QuotaWindow& window() const { return windows.front(); }
  Headroom headroom() const { return {window().limit, period}; }

  // A window whose one slot is held while an interactive call waits.
  std::vector<QuotaWindow> waiting_mark(Duration hold) const {
    return {{window().key + " waiting", 1, hold}};
  }

  Answer reserve_with_headroom(Store& store) const {
    const Result<std::vector<Duration>> slots = read_slots(store);
    if (!slots) return slots.status();
    const int used = static_cast<int>(slots->size());
    Answer closed = delay_of(store.inspect(windows), windows);
    if (!closed || *closed) return closed;

    const Duration wait = headroom_wait(*slots) + headroom().handicap(claim, waited);
    if (wait > Duration::zero()) {
      const Status marked =
          claim.bulk ? Status() : store.settle(waiting_mark(wait + unsettled_margin), "any");
      if (!marked.ok()) return marked;
      return Delay{Delay::Reason::Headroom, wait, window().limit - used};
    }
    Answer taken = reserve_below(store, (std::min)(used + 1, window().limit));
    if (!taken || !*taken) return taken;
    // Another process came between the look and the reservation, so it is time to look again.
    return Delay{Delay::Reason::Headroom, std::chrono::milliseconds(1), window().limit - used};
  }

  Answer reserve_below(Store& store, int limit) const {
    return reserve(store, {{window().key, limit, window().hold}});
  }

  Answer reserve(Store& store, const std::vector<QuotaWindow>& wanted) const {
    return delay_of(store.reserve(wanted, ticket), wanted);
  }

  Answer delay_of(Result<std::vector<WindowState>> answer,
                  const std::vector<QuotaWindow>& asked) const {
    const auto states = one_for_each(std::move(answer), asked.size());
    if (!states) return states.status();
    std::optional<Delay> delay;
    for (std::size_t i = 0; i < asked.size(); ++i)
      weigh((*states)[i], asked[i].limit, limits[i] == kAnswersPerDay, delay);
    return delay;
  }

  // When each taken slot frees, soonest first. Of a large quota it reads a hundred, and takes each
  // of those for the ones that free before it.
  Result<std::vector<Duration>> read_slots(Store& store) const {
    const int step = (window().limit - 1) / 100 + 1;
    std::vector<QuotaWindow> ladder;
    for (int rung = 0; rung <= (window().limit - 1) / step; ++rung)
      ladder.push_back({window().key, 1 + rung * step});
    const auto states = one_for_each(store.inspect(ladder), ladder.size());
    if (!states) return states.status();
    std::vector<Duration> slots;
    for (int later = states->front().used - 1; later >= 0; --later) {
      const auto rung = (std::min)(static_cast<std::size_t>(later / step), ladder.size() - 1);
      slots.push_back((*states)[rung].frees_in);
    }
    return slots;
  }

  Duration headroom_wait(const std::vector<Duration>& slots) const {
    const Duration newest = slots.empty() ? Duration::zero() : slots.back();
    const Duration newest_hold = newest > period ? period + unsettled_margin : period;
    const Duration since_last = (std::max)(newest_hold - newest, Duration::zero());
    const auto frees_in = [&](int k) { return slots[static_cast<std::size_t>(k)]; };
    return headroom().wait(claim.pace, static_cast<int>(slots.size()), frees_in, since_last);
  }
};

}  // namespace devknowledge::detail
