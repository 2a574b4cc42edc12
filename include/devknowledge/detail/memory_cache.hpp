#pragma once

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
#include "devknowledge/detail/methods.hpp"
#include "devknowledge/detail/schema.hpp"

namespace devknowledge::detail {

/// A reply, or the service's word that a document is missing.
struct Cached {
  std::string key;
  Shape shape;
  Result<Reply> value;

  bool covers(Shape wanted) const { return !value || shape.covers(wanted); }

  Duration lifetime(const CacheOptions& options) const {
    if (!value) return options.not_found;
    if (std::holds_alternative<SearchPage>(*value)) return options.searches;
    return std::holds_alternative<Answer>(*value) ? options.answers : options.documents;
  }

  enum class News { None, Unchanged, Changed };

  /// What it means for a document's entry that the service last updated it at `updated`.
  News compare(Timestamp updated) const {
    if (!value) return News::Changed;
    const Timestamp known = std::get<0>(*value).front().update_time;
    if (known == Timestamp() || updated < known) return News::None;
    return updated == known ? News::Unchanged : News::Changed;
  }
};

/// Thread-safe and bounded in bytes. A key may be held in several shapes. Eviction gives an entry
/// that was read a second chance, which unlike a strict LRU order lets readers share the lock.
class MemoryCache {
 public:
  using Entry = std::shared_ptr<const Cached>;

  explicit MemoryCache(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  bool enabled() const { return max_bytes_ > 0; }

  /// An entry that covers `shape` and expires after `time`, or null.
  Entry find(std::string_view key, Shape shape, Instant time) const {
    const std::shared_lock lock(mutex_);
    for (auto [each, end] = index_.equal_range(key); each != end; ++each) {
      const Slot& slot = *each->second;
      if (slot.expires <= time || !slot.entry->covers(shape)) continue;
      if (!slot.read.load(std::memory_order_relaxed)) slot.read = true;
      return slot.entry;
    }
    return nullptr;
  }

  /// Replaces the entries that overlap this one, as they are older.
  void put(const Entry& entry, Instant expires) {
    const std::size_t size = size_of(*entry);
    const std::lock_guard lock(mutex_);
    erase_if(entry->key, [&](const Slot& old) {
      return old.entry->covers(entry->shape) || entry->covers(old.entry->shape);
    });
    if (size > max_bytes_) return;
    while (bytes_ + size > max_bytes_) evict();
    index_.emplace(entry->key, slots_.emplace(slots_.end(), entry, expires, size));
    bytes_ += size;
  }

  /// Calls `keep(entry, expires)` for each shape of a key. It may change `expires`.
  template <class Keep>
  void revise(std::string_view key, Keep keep) {
    const std::lock_guard lock(mutex_);
    erase_if(key, [&](Slot& slot) { return !keep(*slot.entry, slot.expires); });
  }

  std::size_t bytes() const {
    const std::shared_lock lock(mutex_);
    return bytes_;
  }

 private:
  struct Slot {
    Slot(Entry held, Instant end, std::size_t bytes)
        : entry(std::move(held)), expires(end), size(bytes) {}
    Entry entry;
    Instant expires;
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
