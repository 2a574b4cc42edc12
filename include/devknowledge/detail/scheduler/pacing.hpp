#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "devknowledge/detail/quota/headroom.hpp"
#include "devknowledge/detail/scheduler/arrivals.hpp"
#include "devknowledge/detail/scheduler/company.hpp"

namespace devknowledge::detail {

/// How long a request may be held while the quota has a free slot for it.
struct Patience {
  Pace pace = Pace::AtOnce;
  Instant until = never;  ///< From then on it leaves at once.
};

/// Chooses the Patience of the two kinds of request that have any: a short batch, which may gain
/// company, and bulk, which leaves room for interactive calls.
class Pacing {
 public:
  Pacing(const Arrivals& arrivals, const Company& company)
      : arrivals_(arrivals), company_(company) {}

  Patience of_bulk(Instant now) const {
    const bool heavy_traffic = company_.is_crowded(now) && now < arrivals_.quiet_at();
    return {heavy_traffic ? Pace::Steady : Pace::Sparse,
            bulk_ == Size::Fits ? arrivals_.quiet_at() : never};
  }

  /// Queued bulk rides in the batch, which then goes at least as soon as bulk alone would.
  Patience of_short_batch(const Gathering& batch, bool bulk_queued, Instant now) const {
    const Instant wait_ends = company_.wait_ends(batch, now);
    if (!bulk_queued) return {Pace::Steady, wait_ends};
    const Patience bulk = of_bulk(now);
    return {bulk.pace, (std::min)(bulk.until, wait_ends)};
  }

  /// Beside such a job every request keeps its pace, or the room that it leaves would run out.
  bool bulk_is_too_long() const { return bulk_ == Size::TooLong; }

  void new_bulk_job() { bulk_ = Size::Unknown; }

  /// The quota has held a request back. Returns whether of_bulk() now has another answer. A job
  /// that was once too long stays so, or its end would take the room that it has left all along.
  bool weigh_bulk(std::size_t requests_needed, std::size_t free_slots) {
    if (bulk_ == Size::TooLong) return false;
    const Size before = bulk_;
    bulk_ = requests_needed <= free_slots ? Size::Fits : Size::TooLong;
    return bulk_ != before;
  }

 private:
  enum class Size { Unknown, Fits, TooLong };

  const Arrivals& arrivals_;
  const Company& company_;
  Size bulk_ = Size::Unknown;
};

}  // namespace devknowledge::detail
