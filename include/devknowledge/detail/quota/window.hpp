#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <limits>
#include <span>

#include "devknowledge/detail/base/moment.hpp"
#include "devknowledge/quota.hpp"
#include "devknowledge/store.hpp"

namespace devknowledge::detail {

/// The four limits of a project, in the order of QuotaReport, and that of an IP address.
enum Limit : std::size_t { kDocuments, kSearch, kAnswers, kAnswersPerDay, kAnonymous, kLimitCount };

/// The limits that a group's requests spend. The first is the group's own. How the service counts
/// calls without credentials is not published, so they all share one limit.
inline std::span<const Limit> limits_of(QuotaGroup group, bool anonymous) {
  static constexpr std::array documents{kDocuments};
  static constexpr std::array search{kSearch};
  static constexpr std::array answers{kAnswers, kAnswersPerDay, kSearch};
  static constexpr std::array address{kAnonymous};
  if (group == QuotaGroup::None) return {};
  if (anonymous) return address;
  if (group == QuotaGroup::Documents) return documents;
  if (group == QuotaGroup::Search) return search;
  return answers;
}

/// A QuotaReport from `usage(limit)`.
template <class Usage>
QuotaReport make_report(bool anonymous, Usage usage) {
  if (anonymous) return {.documents = usage(kAnonymous), .search = usage(kAnonymous)};
  return {usage(kDocuments), usage(kSearch), usage(kAnswers), usage(kAnswersPerDay)};
}

/// Stands for the limit of an address, until a refusal states it.
inline constexpr int no_limit = (std::numeric_limits<int>::max)();

inline QuotaUsage usage_of(const WindowState& state, int limit) {
  if (limit == no_limit) return {.used = state.used, .frees_in = state.paused_for};
  const bool paused = state.paused_for > Duration::zero();
  if (state.used >= limit)
    return {limit, state.used, 0, (std::max)(state.frees_in, state.paused_for)};
  return {limit, state.used, paused ? 0 : limit - state.used,
          paused ? state.paused_for : state.frees_in};
}

/// So many requests in any stretch of time of this length.
struct Rate {
  int limit = 1;
  Duration period{};
};

/// A sliding window. The service counts a request when it arrives, which the client cannot see. So
/// a slot is held from before sending until a whole period after the reply, which covers any delay.
struct Window {
  /// How long the word of a refusal is taken, before the client tries whether it still holds.
  static constexpr Duration belief_lasts = std::chrono::minutes(10);

  Rate configured{};
  Rate rate{};  ///< Another, after a refusal has stated it.
  Moment limit_rises{};
  Instant last_taken{};
  int in_flight = 0;
  std::deque<Moment> slots{};  ///< When each frees.
  Moment paused_until{};
  bool paused_for_the_day = false;
  int refusals_in_a_row = 0;

  void adopt(Rate stated, Moment now) {
    for (Moment& frees : slots) frees = frees.plus(stated.period - rate.period);
    rate = stated;
    limit_rises = now.plus(belief_lasts);
  }

  /// `hold`: how long a slot would be held if its reply came now.
  WindowState state(Moment now, Duration hold) {
    recover(now);
    while (!slots.empty() && now.has_reached(slots.front())) slots.pop_front();
    const int used = in_flight + static_cast<int>(slots.size());
    const auto deciding = static_cast<std::size_t>((std::max)(used - rate.limit, 0));
    const Duration frees_in = deciding < slots.size() ? now.until(slots[deciding]) : hold;
    return {used, used > 0 ? frees_in : Duration::zero(),
            now.has_reached(paused_until) ? Duration::zero() : now.until(paused_until)};
  }

 private:
  // The quota may have been raised since a refusal stated it. So the limit grows back by a tenth
  // each minute: a step too far costs one refusal and a short wait.
  void recover(Moment now) {
    while (rate.limit < configured.limit && now.has_reached(limit_rises)) {
      rate.limit += (std::min)(rate.limit / 10 + 1, configured.limit - rate.limit);
      limit_rises = limit_rises.plus(std::chrono::minutes(1));
    }
    if (rate.limit >= configured.limit) rate = configured;
  }
};

}  // namespace devknowledge::detail
