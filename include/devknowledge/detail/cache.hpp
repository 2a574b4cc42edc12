#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "devknowledge/detail/blame.hpp"
#include "devknowledge/detail/recall.hpp"
#include "devknowledge/detail/store_link.hpp"
#include "devknowledge/detail/stored_entry.hpp"

namespace devknowledge::detail {

/// The event loop's side of the cache: what is kept and for how long, in memory and in the store.
class Cache {
 public:
  /// `scope` names all that changes a reply beside its query.
  Cache(const CacheOptions& options, const std::string& scope, Runtime& runtime, Monitor& monitor,
        Recall& recall, StoreLink& store)
      : options_(options),
        prefix_("v1 " + scope + ' '),
        runtime_(runtime),
        monitor_(monitor),
        recall_(recall),
        store_(store) {}

  ~Cache() { flush(); }

  /// Settles the items from `first` on that the store holds, then calls `next` if any are open.
  void load(const std::shared_ptr<Job>& job, std::size_t first, std::function<void()> next) {
    std::vector<std::size_t> indexes;
    std::vector<std::string> keys;
    const bool wanted = job->options.cache() == CacheMode::Use && store_.usable();
    for (; wanted && first < job->items.size() && keys.size() < max_lookup; ++first) {
      if (!job->is_open(first) || job->items[first].key.empty()) continue;
      indexes.push_back(first);
      keys.push_back(job->items[first].key);
    }
    if (keys.empty()) return next();
    job->lookup = store_.ask<Lookup>(
        [prefix = prefix_, keys = std::move(keys)](Store& store) {
          return read(store, prefix, keys);
        },
        job->deadline,
        [this, job, first, indexes, next = std::move(next)](std::optional<Lookup> found) {
          if (found) use(*found, *job, indexes);
          if (job->open > 0) load(job, found ? first : job->items.size(), next);
        });
  }

  /// Takes note of a fresh result.
  void keep(const Query& query, const std::string& key, const Result<Reply>& result) {
    const bool missing =
        std::holds_alternative<DocumentsQuery>(query) && is_missing(result.status());
    if (key.empty() || (!result && !missing)) return;
    const bool shared = store_.usable();
    if (!shared && !recall_.memory().enabled()) return;
    if (const auto* page = result ? std::get_if<SearchPage>(&*result) : nullptr) learn(*page);
    const auto entry = std::make_shared<const Cached>(Cached{key, Shape::of(query), result});
    remember(entry, lifetime(options_, *entry));
    if (!shared) return;
    unwritten_.push_back(entry);
    // The documents of one reply go to the store together.
    if (!flush_) flush_ = runtime_.soon([this] { flush(); });
  }

 private:
  static constexpr std::size_t max_lookup = 100;

  struct Lookup {
    std::vector<std::optional<Stored>> entries;
    bool damaged = false;
  };

  enum class News { None, Unchanged, Changed };

  static Duration lifetime(const CacheOptions& options, const Cached& entry) {
    if (!entry.value) return options.not_found;
    if (std::holds_alternative<SearchPage>(*entry.value)) return options.searches;
    return std::holds_alternative<Answer>(*entry.value) ? options.answers : options.documents;
  }

  void remember(const MemoryCache::Entry& entry, Duration left) {
    if (lifetime(options_, *entry) <= Duration::zero()) {
      // What it replaces must still go.
      return recall_.memory().revise(entry->key, [](const Cached&, Instant&) { return false; });
    }
    const Instant now = runtime_.clock().now();
    recall_.memory().put(entry, left > Duration::zero() ? after(now, left) : now + left);
  }

  static Result<Lookup> read(Store& store, const std::string& prefix,
                             const std::vector<std::string>& keys) {
    std::vector<std::string> names;
    names.reserve(keys.size());
    for (const std::string& key : keys) names.push_back(prefix + key);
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

  void use(Lookup& lookup, Job& job, const std::vector<std::size_t>& indexes) {
    if (lookup.damaged) {
      monitor_.store_failed({StatusCode::DataLoss, "The store held a damaged entry."});
    }
    const Timestamp now = runtime_.clock().wall_time();
    for (std::size_t i = 0; i < indexes.size(); ++i) {
      std::optional<Stored>& stored = lookup.entries[i];
      if (!stored || !stored->entry.covers(Shape::of(job.query))) continue;
      const auto entry = std::make_shared<const Cached>(std::move(stored->entry));
      const Duration left =
          lifetime(options_, *entry) - (now - std::clamp(stored->fetched, Timestamp(), now));
      remember(entry, left);
      if (left > Duration::zero()) recall_.serve(job, indexes[i], *entry);
    }
  }

  static Status write(Store& store, const std::string& prefix, const CacheOptions& options,
                      const std::vector<MemoryCache::Entry>& entries, Timestamp now) {
    std::vector<StoreEntry> kept;
    std::vector<std::string> dropped;
    for (const auto& entry : entries) {
      const Duration life = lifetime(options, *entry);
      if (life <= Duration::zero()) {
        dropped.push_back(prefix + entry->key);
        continue;
      }
      kept.push_back({prefix + entry->key, encode_stored(*entry, now),
                      after(Instant(life), options.serve_stale_for).time_since_epoch()});
    }
    const Status status = dropped.empty() ? Status() : store.erase(dropped);
    return kept.empty() || !status.ok() ? status : store.put(kept);
  }

  void flush() {
    flush_.reset();
    if (unwritten_.empty()) return;
    store_.tell([prefix = prefix_, options = options_, entries = std::exchange(unwritten_, {}),
                 now = runtime_.clock().wall_time()](Store& store) {
      return write(store, prefix, options, entries, now);
    });
  }

  // What a search hit's update time says about a cached page.
  static News compare(const Cached& entry, Timestamp updated) {
    if (!entry.value) return News::Changed;
    const Timestamp known = std::get<0>(*entry.value).front().update_time;
    if (known == Timestamp() || updated < known) return News::None;
    return updated == known ? News::Unchanged : News::Changed;
  }

  void learn(const SearchPage& page) {
    std::map<std::string, Timestamp> updates;
    for (const DocumentChunk& hit : page.results) {
      if (hit.parent.starts_with("documents/") && hit.document.update_time != Timestamp()) {
        updates[hit.parent] = hit.document.update_time;
      }
    }
    const Instant renewed = after(runtime_.clock().now(), options_.documents);
    for (const auto& update : updates) {
      recall_.memory().revise(update.first, [&](const Cached& entry, Instant& expires) {
        const News news = compare(entry, update.second);
        if (news == News::Unchanged) expires = renewed;
        return news != News::Changed;
      });
    }
    if (updates.empty()) return;
    store_.tell([prefix = prefix_, options = options_, updates = std::move(updates),
                 now = runtime_.clock().wall_time()](Store& store) {
      return revise_store(store, prefix, options, updates, now);
    });
  }

  static Status revise_store(Store& store, const std::string& prefix, const CacheOptions& options,
                             const std::map<std::string, Timestamp>& updates, Timestamp now) {
    std::vector<std::string> keys;
    keys.reserve(updates.size());
    for (const auto& update : updates) keys.push_back(update.first);
    Result<Lookup> lookup = read(store, prefix, keys);
    if (!lookup) return lookup.status();
    std::vector<MemoryCache::Entry> unchanged;
    std::vector<std::string> changed;
    for (std::optional<Stored>& stored : lookup->entries) {
      if (!stored) continue;
      const News news = compare(stored->entry, updates.at(stored->entry.key));
      if (news == News::Changed) changed.push_back(prefix + stored->entry.key);
      // Renewing rewrites the page, so it waits until that gains something.
      if (news == News::Unchanged && stored->fetched < now - options.documents / 4) {
        unchanged.push_back(std::make_shared<const Cached>(std::move(stored->entry)));
      }
    }
    const Status status = changed.empty() ? Status() : store.erase(changed);
    return status.ok() ? write(store, prefix, options, unchanged, now) : status;
  }

  const CacheOptions& options_;
  const std::string prefix_;
  Runtime& runtime_;
  Monitor& monitor_;
  Recall& recall_;
  StoreLink& store_;
  std::vector<MemoryCache::Entry> unwritten_;
  Pending flush_;
};

}  // namespace devknowledge::detail
