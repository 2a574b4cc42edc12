#pragma once

#include <algorithm>
#include <cstdint>

#include "devknowledge/time.hpp"

// Keeps a quota from running out before its window ends.
namespace devknowledge::detail {

/// How much of a window a request leaves for those that come after it.
struct Pace {
  /// The request may go if, after it, one could still leave this often. Zero asks for the closest
  /// pace, and `forever` for the loosest.
  Duration gap{};
  bool bulk = false;
};

/// The rule for one sliding window. A request takes a slot only if another could still leave every
/// `gap` through the coming window, or if it has itself waited as long as those will have to. So a
/// burst may use what steady traffic does not need, and the rest is spread evenly.
class Headroom {
 public:
  Headroom(int limit, Duration period) : limit_(limit), period_(period) {}

  /// The time between requests that just uses the quota: 0.6 s by default.
  Duration even_gap() const { return period_ / limit_; }

  /// From 0.65 s, which allows a burst of 8 requests, to 2 s, which allows 71.
  Duration gap_for(Pace pace) const {
    return std::clamp(pace.gap, even_gap() * 13 / 12, even_gap() * 10 / 3);
  }

  /// While fewer slots than this are taken, a request need not wait, whenever they free.
  int always_free(Pace pace) const {
    const Duration gap = gap_for(pace);
    if (gap <= Duration::zero()) return limit_;
    return (std::max)(limit_ + 1 - static_cast<int>((period_ + gap - Duration(1)) / gap), 1);
  }

  /// How long a request must wait, if `ahead` others go first. Less than zero if it could have gone
  /// earlier. `frees_in(k)` is the time until the k-th of the `used` slots frees, soonest first.
  template <class FreesIn>
  Duration wait(Pace pace, int used, FreesIn frees_in, Duration since_last,
                std::int64_t ahead = 0) const {
    const Duration gap = gap_for(pace);
    const std::int64_t whole_windows = ahead / limit_;
    ahead %= limit_;
    Duration longest = -period_;
    for (int k = 0; k < used; ++k) {
      // This many requests must make do until slot k frees, and the next one takes it.
      const std::int64_t room = limit_ - used + k;
      const std::int64_t after_this = (std::max<std::int64_t>)(room - ahead, 0);
      if (gap * after_this >= period_) break;
      const Duration frees = frees_in(k);
      const Duration by_gap = frees - gap * after_this;
      const Duration evenly =
          after_this == 0 ? frees : (frees + since_last) / (room + 1) * (ahead + 1) - since_last;
      longest = (std::max)(longest, (std::min)(by_gap, evenly));
    }
    return whole_windows == 0 ? longest
                              : (std::max)(longest, Duration::zero()) + period_ * whole_windows;
  }

  /// Processes on one store all find the same wait. Each adds this, so that the one that has
  /// `waited` longest gets the slot, and bulk yields to an interactive call that has just come. It
  /// starts at a third of the even gap, or nearly half for bulk, and falls to nothing with waiting.
  Duration handicap(Pace pace, Duration waited) const {
    constexpr int waiting_to_gain_ratio = 30;
    const Duration at_first = pace.bulk ? even_gap() * 7 / 15 : even_gap() / 3;
    return (std::max)(at_first - waited / waiting_to_gain_ratio, Duration::zero());
  }

 private:
  int limit_;
  Duration period_;
};

}  // namespace devknowledge::detail
