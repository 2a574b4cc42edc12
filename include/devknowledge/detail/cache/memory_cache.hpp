#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <iterator>
#include <list>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "devknowledge/client_options.hpp"
#include "devknowledge/detail/base/moment.hpp"
#include "devknowledge/detail/base/schema.hpp"
#include "devknowledge/detail/cache/held_result.hpp"
#include "devknowledge/detail/cache/key.hpp"

namespace devknowledge::detail {

/// A reply, or the service's word that a document is missing.
struct Cached {
  std::string key;
  Shape shape;
  Result<Reply> value;
  Timestamp fetched{};

  bool covers(Shape wanted) const { return !value || shape.covers(wanted); }

  Duration lifetime(const CacheOptions& options) const {
    if (!value) return options.not_found;
    if (std::holds_alternative<SearchPage>(*value)) return options.searches;
    return std::holds_alternative<Answer>(*value) ? options.answers : options.documents;
  }

  /// How long it is of any use after its fetch. An expired NOT_FOUND is of none.
  Duration retention(const CacheOptions& options) const {
    const Duration grace = (std::max)(options.serve_stale_for, options.keep_expired_for);
    return after(Instant(lifetime(options)), value ? grace : Duration()).time_since_epoch();
  }

  /// The value, cut down to a shape that it covers.
  Result<Reply> in_shape(Shape wanted) const {
    Result<Reply> result = value;
    if (result && shape != wanted) wanted.narrow(*result);
    return result;
  }

  /// Whether it is still worth keeping beside a later reply: it holds more, and they agree on all
  /// that both hold.
  bool survives(const Cached& newer) const {
    if (!value || newer.covers(shape)) return false;
    const std::optional<Shape> common = shape.common_with(newer.shape);
    return !common || *in_shape(*common) == *newer.in_shape(*common);
  }

  /// Whether a search hit with this update time shows a document's entry to be out of date. An
  /// equal time shows nothing, because the service changes pages without moving it.
  bool outdated_by(Timestamp updated) const {
    if (!value) return true;
    const Timestamp known = std::get<std::vector<Document>>(*value).front().update_time;
    return known != Timestamp() && updated > known;
  }
};

/// An entry's value for a caller, in a shape that the entry covers.
inline HeldResult result_from(std::shared_ptr<const Cached> entry, Shape wanted) {
  if (entry->shape != wanted) return entry->in_shape(wanted);
  const Result<Reply>* value = &entry->value;
  return HeldResult(std::shared_ptr<const Result<Reply>>(std::move(entry), value));
}

/// Thread-safe and bounded in bytes. A key may be held in several shapes. Eviction gives an entry
/// that was read a second chance, which unlike a strict LRU order lets readers share the lock.
class MemoryCache {
 public:
  using Entry = std::shared_ptr<const Cached>;

  explicit MemoryCache(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  bool enabled() const { return max_bytes_ > 0; }

  /// An entry that covers `shape` and expires after `time`, or null.
  Entry find(std::string_view key, Shape shape, Moment time) const {
    const std::shared_lock lock(mutex_);
    for (auto [each, end] = index_.equal_range(key); each != end; ++each) {
      const Slot& slot = *each->second;
      if (time.has_reached(slot.expires) || !slot.entry->covers(shape)) continue;
      if (!slot.read.load(std::memory_order_relaxed)) slot.read = true;
      return slot.entry;
    }
    return nullptr;
  }

  /// Keeps a reply that has just come.
  void put(const Entry& entry, Moment expires) {
    const std::lock_guard lock(mutex_);
    insert(entry, expires);
  }

  /// Keeps a copy that was fetched earlier, unless one that is as new outdates it. Returns whether
  /// the copy is still good.
  bool offer(const Entry& entry, Moment expires) {
    const std::lock_guard lock(mutex_);
    for (auto [each, end] = index_.equal_range(entry->key); each != end; ++each) {
      const Cached& held = *each->second->entry;
      if (held.fetched >= entry->fetched && !entry->survives(held)) return false;
    }
    insert(entry, expires);
    return true;
  }

  /// Drops each shape of a key for which `condition(entry)` holds.
  template <class Condition>
  void drop(std::string_view key, Condition condition) {
    const std::lock_guard lock(mutex_);
    erase_if(key, [&](const Slot& slot) { return condition(*slot.entry); });
  }

  std::size_t bytes() const {
    const std::shared_lock lock(mutex_);
    return bytes_;
  }

 private:
  struct Slot {
    Slot(Entry held, Moment end, std::size_t bytes)
        : entry(std::move(held)), expires(end), size(bytes) {}
    Entry entry;
    Moment expires;
    std::size_t size;
    mutable std::atomic<bool> read = false;
  };

  static std::size_t size_of(const Cached& entry) {
    constexpr std::size_t bookkeeping = sizeof(Cached) + sizeof(Slot) + 128;
    const std::size_t value =
        entry.value ? std::visit([](const auto& reply) { return heap_size(reply); }, *entry.value)
                    : sizeof(StatusDetails) + entry.value.status().message().size() * 2;
    return bookkeeping + entry.key.size() + value;
  }

  void insert(const Entry& entry, Moment expires) {
    erase_if(entry->key, [&](const Slot& old) { return !old.entry->survives(*entry); });
    const std::size_t size = size_of(*entry);
    if (size > max_bytes_) return;
    while (bytes_ + size > max_bytes_) evict();
    index_.emplace(entry->key, slots_.emplace(slots_.end(), entry, expires, size));
    bytes_ += size;
  }

  template <class Condition>
  void erase_if(std::string_view key, Condition condition) {
    for (auto [each, end] = index_.equal_range(key); each != end;) {
      const auto slot = each->second;
      if (!condition(*slot)) {
        ++each;
        continue;
      }
      each = index_.erase(each);
      bytes_ -= slot->size;
      slots_.erase(slot);
    }
  }

  void evict() {
    while (slots_.front().read.exchange(false)) slots_.splice(slots_.end(), slots_, slots_.begin());
    const Entry victim = slots_.front().entry;
    erase_if(victim->key, [&victim](const Slot& slot) { return slot.entry == victim; });
  }

  const std::size_t max_bytes_;
  mutable std::shared_mutex mutex_;
  std::list<Slot> slots_;
  std::unordered_multimap<std::string_view, std::list<Slot>::iterator> index_;
  std::size_t bytes_ = 0;
};

}  // namespace devknowledge::detail
