#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "devknowledge/detail/cache/cache.hpp"
#include "devknowledge/detail/request/client_call.hpp"

// Settles a call's items with what the cache holds.
namespace devknowledge::detail {

inline void serve_entry(MemoryCache::Entry entry, ClientCall& call, std::size_t index,
                        Monitor& monitor) {
  const Shape shape = Shape::of(call.query);
  if (!entry || !entry->covers(shape) || !call.is_open(index)) return;
  monitor.cache_hit();
  call.items[index].from_cache = true;
  call.settle(index, result_from(std::move(entry), shape));
}

/// Any thread may call this.
inline void serve_from_memory(const Cache& cache, ClientCall& call, Monitor& monitor) {
  if (call.options.cache() != CacheMode::Use) return;
  const Shape shape = Shape::of(call.query);
  for (std::size_t i = 0; i < call.items.size(); ++i) {
    if (call.is_open(i)) serve_entry(cache.find(call.items[i].key, shape), call, i, monitor);
  }
}

inline void serve_stored(const Cache::Found& found, ClientCall& call, std::size_t index,
                         Monitor& monitor) {
  if (found.fresh && call.options.cache() == CacheMode::Use)
    return serve_entry(found.entry, call, index, monitor);
  if (call.is_open(index)) call.items[index].stored = found.entry;
}

/// Settles every item without the service.
inline void serve_offline(const Cache& cache, ClientCall& call, Monitor& monitor) {
  for (std::size_t i = 0; i < call.items.size(); ++i) {
    if (!call.is_open(i)) continue;
    Item& item = call.items[i];
    auto copy = cache.find_offline(item.key, Shape::of(call.query), item.stored);
    if (copy) monitor.cache_hit();
    item.from_cache = copy.has_value();
    const bool is_page = std::holds_alternative<DocumentsQuery>(call.query);
    call.settle(
        i, copy ? std::move(*copy)
                : Status(StatusCode::Unavailable, "The call is offline, and no copy is cached.",
                         {.resource_name = is_page ? item.key : ""}));
  }
}

/// While the service is down: settles the items that have an expired copy, where the options allow
/// it. Returns the key of one that it has settled.
inline std::optional<std::string> serve_stale_unasked(const Cache& cache, ClientCall& call) {
  std::optional<std::string> served;
  if (call.options.cache() != CacheMode::Use) return served;
  for (std::size_t i = 0; i < call.items.size(); ++i) {
    if (!call.is_open(i)) continue;
    const Item& item = call.items[i];
    auto copy = cache.find_stale(item.key, Shape::of(call.query), item.stored);
    if (!copy) continue;
    served = item.key;
    call.settle(i, std::move(*copy));
  }
  return served;
}

/// Whether a failure leaves an expired copy the best that is known of the page.
inline bool says_nothing_of_page(const Status& failure) {
  return classify(failure) != Retry::No || cause_of(failure) == Cause::DailyQuota ||
         failure.code() == StatusCode::Internal;
}

/// Puts expired copies in the place of a finished call's failures, where the options allow it.
inline void serve_stale(const Cache& cache, ClientCall& call) {
  if (call.options.cache() != CacheMode::Use) return;
  for (Item& item : call.items) {
    const Result<Reply>& result = item.result->peek();
    if (result.ok() || !says_nothing_of_page(result.status())) continue;
    auto copy = cache.find_stale(item.key, Shape::of(call.query), item.stored);
    if (copy) item.result = std::move(*copy);
  }
}

}  // namespace devknowledge::detail
