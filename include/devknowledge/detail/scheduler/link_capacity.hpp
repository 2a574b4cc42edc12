#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include "devknowledge/time.hpp"

namespace devknowledge::detail {

/// How many batches may be under way at once. Few go before the first reply, so that a bad key or
/// an outage costs little quota. On a slow link they would only delay each other.
class LinkCapacity {
 public:
  explicit LinkCapacity(Duration attempt_timeout) : slow_(attempt_timeout / 3) {}

  std::size_t max_batches() const { return max_batches_; }
  /// What a successful request takes; nothing before the first.
  std::optional<Duration> round_trip() const { return round_trip_; }

  void finished(Duration took, bool succeeded) {
    if (succeeded) round_trip_ = (round_trip_.value_or(took) * 3 + took) / 4;
    if (took > slow_) {
      max_batches_ = (std::max<std::size_t>)(max_batches_ / 2, 1);
    } else if (succeeded) {
      max_batches_ = (std::min<std::size_t>)(max_batches_ * 2, 1000);
    }
  }

  /// Work begins after a pause.
  void restart() { max_batches_ = (std::min)(max_batches_, at_first); }

 private:
  static constexpr std::size_t at_first = 8;

  Duration slow_;
  std::optional<Duration> round_trip_;
  std::size_t max_batches_ = at_first;
};

}  // namespace devknowledge::detail
