#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "devknowledge/call_options.hpp"
#include "devknowledge/detail/cache/held_result.hpp"
#include "devknowledge/observer.hpp"
#include "devknowledge/on_stop.hpp"
#include "devknowledge/query.hpp"
#include "devknowledge/runtime.hpp"

namespace devknowledge::detail {

struct Cached;
struct Waiter;

/// One result that a caller wants. A document's Reply is a list of one.
struct Item {
  std::string key;  ///< A document's name, or cache_key().
  std::optional<HeldResult> result{};
  std::shared_ptr<const Cached> stored{};  ///< The store's copy, in case the service gives none.
  bool from_cache = false;
  Waiter* waiter = nullptr;  ///< Set while the Scheduler has it.
};

/// What the calls that make up one long list share.
struct ListProgress {
  /// Those that the caller has yet to ask for. It counts them down on its own thread.
  std::atomic<std::size_t> names_to_come = 0;
  bool under_way = false;  ///< The service has given it a page.
};

/// One call of the Client: an item for each document name, or a single item.
struct ClientCall {
  Query query;  ///< Without its names.
  CallOptions options;
  Instant deadline = never;
  /// Called once, when every item has its result.
  std::function<void(std::vector<Item>&)> done{};

  std::shared_ptr<ListProgress> list{};  ///< Null unless it is a long list, or a part of one.

  std::vector<Item> items{};
  std::size_t open = 0;
  ObservedCall observed{};

  // Set once the call is on the event loop.
  std::function<void(ClientCall&)> on_complete{};
  std::uint64_t private_lane = 0;  ///< Not 0 if it shares no request with other calls.
  Pending timer{};
  Pending lookup{};
  std::unique_ptr<OnStop> on_stop{};

  bool is_open(std::size_t index) const { return open > 0 && !items[index].result; }

  /// The caller must own the call, as the last result releases it.
  void settle(std::size_t index, HeldResult result) {
    items[index].result = std::move(result);
    if (--open == 0 && on_complete) on_complete(*this);
  }
};

}  // namespace devknowledge::detail
