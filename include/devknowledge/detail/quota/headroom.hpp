#pragma once

#include <algorithm>

#include "devknowledge/time.hpp"

// Keeps a quota from running out before its window ends.
namespace devknowledge::detail {

/// How often others must still be able to leave, once a request has taken its slot. The figures
/// are for 100 requests a minute, and scale with the quota.
enum class Pace {
  AtOnce,  ///< It takes any slot that is free.
  Sparse,  ///< One every 2 s. From a quiet start, 71 requests go without a wait.
  Steady,  ///< One every 0.65 s. From a quiet start, 8 do.
};

/// How a request asks for a slot.
struct Claim {
  Pace pace = Pace::AtOnce;
  bool bulk = false;  ///< It yields to the interactive calls of other processes.

  bool operator==(const Claim&) const = default;
};

/// The rule for one sliding window. A request takes a slot only if others could still leave at its
/// Pace through the coming window, or if it has itself waited as long as they would have to.
class Headroom {
 public:
  Headroom(int limit, Duration period) : limit_(limit), period_(period) {}

  /// While fewer slots than this are taken, a request need not wait, whenever they free.
  int always_free(Pace pace) const {
    const Duration gap = gap_for(pace);
    if (gap <= Duration::zero()) return limit_;
    const auto kept =
        static_cast<int>((std::min<Duration::rep>)((period_ + gap - Duration(1)) / gap, limit_));
    return (std::max)(limit_ - kept + 1, 1);
  }

  /// How long a request must wait; less than zero if it could have gone earlier. `frees_in(k)` is
  /// the time until the k-th of the `used` slots frees, soonest first.
  template <class FreesIn>
  Duration wait(Pace pace, int used, FreesIn frees_in, Duration since_last_request) const {
    const Duration gap = gap_for(pace);
    Duration longest = -period_;
    for (int k = 0; k < used; ++k) {
      // These slots must last until slot k frees.
      const int room = (std::max)(limit_ - used + k, 0);
      if (gap * room >= period_) break;
      const Duration until_on_pace = frees_in(k) - gap * room;
      const Duration even_share = (frees_in(k) + since_last_request) / (room + 1);
      longest = (std::max)(longest, (std::min)(until_on_pace, even_share - since_last_request));
    }
    return longest;
  }

  /// Processes on one store all find the same wait. Each adds this to it, so that the slot goes to
  /// the one that has `waited` longest, and to an interactive call before bulk.
  Duration handicap(Claim claim, Duration waited) const {
    constexpr int waiting_per_gain = 30;
    const Duration at_first = claim.bulk ? even_gap() * 7 / 15 : even_gap() / 3;
    return (std::max)(at_first - waited / waiting_per_gain, Duration::zero());
  }

 private:
  Duration even_gap() const { return period_ / limit_; }

  Duration gap_for(Pace pace) const {
    return pace == Pace::Steady ? even_gap() * 13 / 12 : even_gap() * 10 / 3;
  }

  int limit_;
  Duration period_;
};

}  // namespace devknowledge::detail
