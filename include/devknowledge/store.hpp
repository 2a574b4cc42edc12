#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "devknowledge/result.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge {

/// A value to cache.
struct StoreEntry {
  std::string key{};
  std::string value{};  ///< Any bytes. The client checks them when it reads them back.
  Duration lifetime{};
};

/// How much a store's cache holds.
struct StoreSize {
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
};

/// A quota that processes share: a set of slots, each of which frees at its own time.
struct QuotaWindow {
  std::string key{};
  int limit = 1;
  Duration hold{};  ///< How long from now a slot stays taken.
};

/// The state of a QuotaWindow.
struct WindowState {
  int used = 0;
  /// Until `used` is below the limit or, if it is already, until the next slot frees.
  Duration frees_in{};
  Duration paused_for{};
};

namespace detail {

inline constexpr const char* cache_only_reason = "STORE_IS_CACHE_ONLY";

inline Status cache_only() {
  return {StatusCode::FailedPrecondition,
          "This store is only a cache, and shares no quota.",
          {.reason = cache_only_reason}};
}

}  // namespace detail

/// A cache and a quota that outlive a process, and that processes share. For a cache alone, write
/// only the first five members: each client then keeps to the quota by itself. To share the quota
/// too, override all of the last four.
///
/// A client calls its store from two threads of its own, so members may block, but each must give
/// up within a second or so. They must be thread-safe, and should reconnect by themselves on a
/// later call. A store that is full returns RESOURCE_EXHAUSTED, and an exception counts as
/// INTERNAL. No error fails a client's call. Times are lengths from now, measured on the store's
/// own clock.
class Store {
 public:
  virtual ~Store() = default;

  /// One value for each key, in order; nothing where it is absent or has expired.
  virtual Result<std::vector<std::optional<std::string>>> get(
      std::span<const std::string> keys) = 0;
  /// Adds or replaces entries. A store may drop any entry at any time to bound its size.
  virtual Status put(std::span<const StoreEntry> entries) = 0;
  /// Removes the entries that exist.
  virtual Status erase(std::span<const std::string> keys) = 0;
  /// Counts the cached entries.
  virtual Result<StoreSize> size() = 0;
  /// Removes every cached entry, and leaves the quota as it is.
  virtual Status clear() = 0;

  /// Atomically takes a slot named `ticket` in every window, unless one is full or paused: then in
  /// none. Returns the windows' states from before the call, which tell which of the two happened.
  virtual Result<std::vector<WindowState>> reserve(std::span<const QuotaWindow> /*windows*/,
                                                   const std::string& /*ticket*/) {
    return detail::cache_only();
  }
  /// Holds the slot named `ticket` in each window for `hold` from now, whatever the limit and
  /// whether or not it exists. A hold of zero frees it.
  virtual Status settle(std::span<const QuotaWindow> /*windows*/, const std::string& /*ticket*/) {
    return detail::cache_only();
  }
  /// Closes a window for `duration`, unless it is closed for longer already.
  virtual Status pause(const std::string& /*key*/, Duration /*duration*/) {
    return detail::cache_only();
  }
  /// The windows' states, in order.
  virtual Result<std::vector<WindowState>> inspect(std::span<const QuotaWindow> /*windows*/) {
    return detail::cache_only();
  }
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
