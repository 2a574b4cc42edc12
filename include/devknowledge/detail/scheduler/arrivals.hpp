#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "devknowledge/call_options.hpp"
#include "devknowledge/query.hpp"

namespace devknowledge::detail {

/// Calls that come closer together than this were made in one go.
inline constexpr Duration one_go = std::chrono::milliseconds(5);

/// How a call queues.
enum class Flow {
  Interactive,  ///< In order of arrival, before the others.
  List,         ///< A long list. It takes turns with the other lists, a name each.
  Backlog,      ///< Short bulk calls. Together they take turns as one list does.
};

/// Tells interactive calls from bulk, and knows whether interactive calls are still coming.
class Arrivals {
 public:
  /// `per_request`: how many results one request can carry.
  explicit Arrivals(std::size_t per_request) : per_request_(per_request) {}

  /// `idle`: no earlier call is still waiting.
  Flow arrived(Priority priority, std::size_t results, Instant now, bool idle) {
    if (priority != Priority::Interactive && results > max_batch_names) return Flow::List;
    if (priority == Priority::Bulk) return Flow::Backlog;
    if (idle || now >= after(last_arrival_, one_go)) {
      results_in_go_ = 0;
      live_before_go_ = live_;
    }
    last_arrival_ = now;
    results_in_go_ += results;
    // A loop that starts hundreds of calls is a list in all but name.
    if (priority == Priority::Auto && results_in_go_ > 5 * per_request_) {
      live_ = live_before_go_;
      return Flow::Backlog;
    }
    if (now >= after(live_.last, longest_pause)) live_.first = now;
    live_.last = now;
    return Flow::Interactive;
  }

  /// If no call has come by then, they have stopped. The longer that they have kept coming, the
  /// longer it takes to be sure.
  Instant quiet_at() const {
    const Duration pause = (std::min)((live_.last - live_.first) / 4, longest_pause);
    return (std::max)(after(live_.last, pause), after(last_arrival_, one_go));
  }

 private:
  static constexpr Duration longest_pause = std::chrono::seconds(10);

  // Interactive calls without a long pause between them.
  struct Run {
    Instant first = (Instant::min)();
    Instant last = (Instant::min)();
  };

  std::size_t per_request_;
  Instant last_arrival_ = (Instant::min)();
  std::size_t results_in_go_ = 0;
  Run live_;
  Run live_before_go_;
};

}  // namespace devknowledge::detail
