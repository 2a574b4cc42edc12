#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "devknowledge/clock.hpp"
#include "devknowledge/detail/base/contained.hpp"
#include "devknowledge/detail/request/client_call.hpp"
#include "devknowledge/observer.hpp"

namespace devknowledge::detail {

inline void report_end(Observer& observer, const ObservedCall& call, const std::vector<Item>& items,
                       Duration elapsed) {
  Status status;
  std::size_t hits = 0;
  bool stale = false;
  for (const Item& item : items) {
    const Result<Reply>& result = item.result->peek();
    if (status.ok()) status = result.status();
    if (item.from_cache) ++hits;
    stale = stale || result.stale();
  }
  CacheOutcome outcome = hits == items.size() ? CacheOutcome::Hit : CacheOutcome::Partial;
  if (hits == 0) outcome = CacheOutcome::Miss;
  if (stale) outcome = CacheOutcome::Stale;
  contained("An observer", [&] { observer.on_call_end({call, status, elapsed, outcome, hits}); });
}

/// Reports the start of a call, and arranges for the report of its end.
inline void observe_call(ClientCall& call, std::uint64_t id, const std::shared_ptr<void>& context,
                         const std::shared_ptr<Observer>& observer,
                         const std::shared_ptr<Clock>& clock) {
  call.observed.id = id;
  contained("An observer", [&] { observer->on_call_start({call.observed, call.query, context}); });
  call.done = [observer, clock, observed = call.observed, start = clock->now(),
               done = std::move(call.done)](std::vector<Item>& items) {
    report_end(*observer, observed, items, clock->now() - start);
    done(items);
  };
}

}  // namespace devknowledge::detail
