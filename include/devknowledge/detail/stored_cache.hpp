#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "devknowledge/detail/stored_entry.hpp"
#include "devknowledge/store.hpp"

namespace devknowledge::detail {

/// The cache's work on a Store. It blocks, so a copy of this goes with it to the store's thread.
class StoredCache {
 public:
  struct Lookup {
    std::vector<std::optional<Stored>> entries;
    bool damaged = false;
  };

  /// `scope` names all that changes a reply beside its query.
  StoredCache(const CacheOptions& options, const std::string& scope)
      : options_(options), prefix_("v1 " + scope + ' ') {}

  Result<Lookup> read(Store& store, const std::vector<std::string>& keys) const {
    std::vector<std::string> names;
    names.reserve(keys.size());
    for (const std::string& key : keys) names.push_back(prefix_ + key);
    const auto values = store.get(names);
    if (!values) return values.status();
    Lookup lookup;
    lookup.entries.resize(keys.size());
    for (std::size_t i = 0; i < (std::min)(keys.size(), values->size()); ++i) {
      if (!(*values)[i]) continue;
      lookup.entries[i] = decode_stored(keys[i], *(*values)[i]);
      lookup.damaged = lookup.damaged || !lookup.entries[i];
    }
    return lookup;
  }

  /// An entry of a kind that is not kept still takes away the one that it replaces.
  Status write(Store& store, const std::vector<MemoryCache::Entry>& entries, Timestamp now,
               std::vector<std::string> dropped = {}) const {
    std::vector<StoreEntry> kept;
    for (const auto& entry : entries) {
      const Duration life = entry->lifetime(options_);
      if (life <= Duration::zero()) {
        dropped.push_back(prefix_ + entry->key);
      } else {
        kept.push_back({prefix_ + entry->key, encode_stored(*entry, now),
                        after(Instant(life), options_.serve_stale_for).time_since_epoch()});
      }
    }
    const Status status = dropped.empty() ? Status() : store.erase(dropped);
    return kept.empty() || !status.ok() ? status : store.put(kept);
  }

  /// Drops or renews pages by the update times that a search gave.
  Status revise(Store& store, const std::map<std::string, Timestamp>& updates,
                Timestamp now) const {
    std::vector<std::string> keys;
    keys.reserve(updates.size());
    for (const auto& update : updates) keys.push_back(update.first);
    Result<Lookup> lookup = read(store, keys);
    if (!lookup) return lookup.status();
    std::vector<MemoryCache::Entry> unchanged;
    std::vector<std::string> changed;
    for (std::optional<Stored>& stored : lookup->entries) {
      if (!stored) continue;
      const Cached::News news = stored->entry.compare(updates.at(stored->entry.key));
      if (news == Cached::News::Changed) changed.push_back(prefix_ + stored->entry.key);
      // Renewing rewrites the page, so it waits until that gains something.
      if (news == Cached::News::Unchanged && stored->fetched < now - options_.documents / 4) {
        unchanged.push_back(std::make_shared<const Cached>(std::move(stored->entry)));
      }
    }
    return write(store, unchanged, now, std::move(changed));
  }

 private:
  CacheOptions options_;
  std::string prefix_;
};

}  // namespace devknowledge::detail
