#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "devknowledge/classifier.hpp"
#include "devknowledge/detail/base/result_age.hpp"
#include "devknowledge/detail/cache/memory_cache.hpp"
#include "devknowledge/detail/cache/store_link.hpp"
#include "devknowledge/detail/cache/stored_cache.hpp"

namespace devknowledge::detail {

/// What is kept and for how long, in memory and in the store. Any thread may use find() and
/// bytes(), so a hit in memory never visits the event loop. The rest is for the loop.
class Cache {
 public:
  /// What the store holds for a key.
  struct Found {
    MemoryCache::Entry entry{};  ///< Null for nothing.
    bool fresh = false;
  };
  using Entries = std::vector<Found>;

  /// `scope` names all that changes a reply beside its query.
  Cache(const CacheOptions& options, const std::string& scope, Runtime& runtime, Monitor& monitor,
        StoreLink& store)
      : options_(options),
        memory_(options.max_bytes),
        stored_(options, scope),
        runtime_(runtime),
        monitor_(monitor),
        store_(store) {}

  std::size_t bytes() const { return memory_.bytes(); }

  /// A fresh copy from memory, or null.
  MemoryCache::Entry find(const std::string& key, Shape shape) const {
    if (!memory_.enabled()) return nullptr;
    return memory_.find(key, shape, Moment::now(runtime_.clock()));
  }

  /// A copy that may stand in for a reply that cannot be had. `stored` is what the store had.
  std::optional<Result<Reply>> find_stale(const std::string& key, Shape shape,
                                          const MemoryCache::Entry& stored) const {
    if (options_.serve_stale_for <= Duration::zero()) return std::nullopt;
    auto copy = find_expired(key, shape, stored, options_.serve_stale_for);
    if (copy) ResultAge::set(*copy, copy->age(), true);
    return copy;
  }

  /// Any copy that is still kept.
  std::optional<Result<Reply>> find_offline(const std::string& key, Shape shape,
                                            const MemoryCache::Entry& stored) const {
    return find_expired(key, shape, stored,
                        (std::max)(options_.serve_stale_for, options_.keep_expired_for));
  }

  bool has_store() { return store_.usable(); }

  /// Asks the store. `done` gets nothing if that fails, or takes too long.
  [[nodiscard]] Pending look_up(std::vector<std::string> keys,
                                std::function<void(std::optional<Entries>)> done) {
    flush();
    return store_.ask<StoredCache::Lookup>(
        [stored = stored_, keys = std::move(keys)](Store& store) {
          return stored.read(store, keys);
        },
        never,
        [this, done = std::move(done)](std::optional<StoredCache::Lookup> found) {
          done(found ? std::optional(adopt(*found)) : std::nullopt);
        });
  }

  /// Takes note of a fresh result, and returns it for its callers.
  HeldResult keep(const Query& query, const std::string& key, Result<Reply> result) {
    const bool missing =
        std::holds_alternative<DocumentsQuery>(query) && is_missing(result.status());
    if (key.empty() || (!result && !missing)) return result;
    const bool shared = store_.usable();
    if (!shared && !memory_.enabled()) return result;
    if (const auto* page = result ? std::get_if<SearchPage>(&*result) : nullptr)
      drop_outdated(*page);
    const Moment now = Moment::now(runtime_.clock());
    const auto entry =
        std::make_shared<const Cached>(Cached{key, Shape::of(query), std::move(result), now.wall});
    if (const Duration life = entry->lifetime(options_); life > Duration::zero()) {
      memory_.put(entry, now.plus(life));
    } else {
      memory_.drop(key, [](const Cached& /*replaced*/) { return true; });
    }
    if (shared) write_soon(entry);
    return result_from(entry, entry->shape);
  }

  /// Sends the store what it has not been sent yet. Call it last of all.
  void flush() {
    flush_.reset();
    if (unwritten_.empty()) return;
    store_.tell([stored = stored_, entries = std::exchange(unwritten_, {})](Store& store) {
      return stored.write(store, entries);
    });
  }

 private:
  // The documents of one reply go to the store together.
  void write_soon(const MemoryCache::Entry& entry) {
    unwritten_.push_back(entry);
    if (!flush_) flush_ = runtime_.soon([this] { flush(); });
  }

  std::optional<Result<Reply>> find_expired(const std::string& key, Shape shape,
                                            const MemoryCache::Entry& stored,
                                            Duration grace) const {
    const Moment now = Moment::now(runtime_.clock());
    MemoryCache::Entry entry = memory_.find(key, shape, now.plus(-grace));
    if (!entry && stored && stored->covers(shape)) entry = stored;
    if (!entry || !entry->value) return std::nullopt;
    const Duration age = age_of(*entry, now);
    if (age - entry->lifetime(options_) >= grace) return std::nullopt;
    Result<Reply> copy = entry->in_shape(shape);
    ResultAge::set(copy, age, age >= entry->lifetime(options_));
    return copy;
  }

  static Duration age_of(const Cached& entry, Moment now) {
    return now.wall - std::clamp(entry.fetched, Timestamp(), now.wall);
  }

  Entries adopt(StoredCache::Lookup& lookup) {
    if (lookup.damaged)
      monitor_.store_failed({StatusCode::DataLoss, "The store held a damaged entry."});
    Entries entries;
    for (std::optional<Cached>& stored : lookup.entries)
      entries.push_back(stored ? adopt(std::move(*stored)) : Found());
    return entries;
  }

  // Brings a stored copy into memory.
  Found adopt(Cached stored) {
    const Moment now = Moment::now(runtime_.clock());
    // Clocks differ a little. Beyond that, a copy from the future may be of any age.
    if (stored.fetched > now.wall + std::chrono::minutes(1)) return {};
    const auto entry = std::make_shared<const Cached>(std::move(stored));
    const Duration life = entry->lifetime(options_);
    const Duration left = life - age_of(*entry, now);
    if (life <= Duration::zero() || !memory_.offer(entry, now.plus(left))) return {};
    return {entry, left > Duration::zero()};
  }

  // Search hits carry their pages' update times, which show for free that some copies are old.
  void drop_outdated(const SearchPage& page) {
    std::map<std::string, Timestamp> updates;
    for (const DocumentChunk& hit : page.results) {
      if (hit.parent.starts_with("documents/") && hit.document.update_time != Timestamp()) {
        updates[hit.parent] = hit.document.update_time;
      }
    }
    for (const auto& update : updates) {
      memory_.drop(update.first,
                   [&](const Cached& entry) { return entry.outdated_by(update.second); });
    }
    if (updates.empty()) return;
    store_.tell([stored = stored_, updates = std::move(updates)](Store& store) {
      return stored.drop_outdated(store, updates);
    });
  }

  const CacheOptions& options_;
  MemoryCache memory_;
  const StoredCache stored_;
  Runtime& runtime_;
  Monitor& monitor_;
  StoreLink& store_;
  std::vector<MemoryCache::Entry> unwritten_;
  Pending flush_;
};

}  // namespace devknowledge::detail
