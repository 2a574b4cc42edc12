#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <deque>
#include <span>

#include "devknowledge/quota.hpp"
#include "devknowledge/store.hpp"

namespace devknowledge::detail {

/// The four limits, in the order of QuotaReport.
enum Limit : std::size_t { kDocuments, kSearch, kAnswers, kAnswersPerDay, kLimitCount };

/// The limits that a group's requests spend. The first is the group's own.
inline std::span<const Limit> limits_of(QuotaGroup group) {
  static constexpr std::array<Limit, 4> all{kDocuments, kAnswers, kAnswersPerDay, kSearch};
  const std::span<const Limit> limits(all);
  if (group == QuotaGroup::Documents) return limits.first(1);
  if (group == QuotaGroup::Search) return limits.last(1);
  return limits.last(group == QuotaGroup::Answers ? 3 : 0);
}

inline QuotaUsage usage_of(const WindowState& state, int limit) {
  const bool paused = state.paused_for > Duration::zero();
  if (state.used >= limit)
    return {limit, state.used, 0, (std::max)(state.frees_in, state.paused_for)};
  return {limit, state.used, paused ? 0 : limit - state.used,
          paused ? state.paused_for : state.frees_in};
}

/// A sliding window. The service counts a request when it arrives, which the client cannot see. So
/// a slot is held from before sending until a whole period after the reply, which covers any delay.
struct Window {
  int limit = 1;
  int in_flight = 0;
  std::deque<Instant> frees_at{};
  Instant paused_until{};
  int refusals_in_a_row = 0;

  /// `hold`: how long a slot would be held if its reply came now.
  WindowState state(Instant now, Duration hold) {
    while (!frees_at.empty() && frees_at.front() <= now) frees_at.pop_front();
    const int used = in_flight + static_cast<int>(frees_at.size());
    const auto deciding = static_cast<std::size_t>((std::max)(used - limit, 0));
    const Duration frees_in = deciding < frees_at.size() ? frees_at[deciding] - now : hold;
    return {used, used > 0 ? frees_in : Duration::zero(),
            paused_until > now ? paused_until - now : Duration::zero()};
  }
};

}  // namespace devknowledge::detail
