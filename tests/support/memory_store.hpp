#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "devknowledge/clock.hpp"
#include "devknowledge/store.hpp"

namespace devknowledge::test {

/// A Store as a user would write one, with a shared quota. Unlike SQLite and Redis, it
/// can run on a fake clock.
class MemoryStore : public Store {
 public:
  explicit MemoryStore(std::shared_ptr<Clock> clock) : clock_(std::move(clock)) {}

  Result<std::vector<std::optional<std::string>>> get(std::span<const std::string> keys) override {
    const std::lock_guard lock(mutex_);
    std::vector<std::optional<std::string>> values;
    for (const std::string& key : keys) {
      const auto found = entries_.find(key);
      const bool live = found != entries_.end() && found->second.expires > clock_->now();
      values.push_back(live ? std::optional(found->second.value) : std::nullopt);
    }
    return values;
  }

  Status put(std::span<const StoreEntry> entries) override {
    const std::lock_guard lock(mutex_);
    for (const StoreEntry& entry : entries)
      entries_[entry.key] = {entry.value, clock_->now() + entry.lifetime};
    return {};
  }

  Status erase(std::span<const std::string> keys) override {
    const std::lock_guard lock(mutex_);
    for (const std::string& key : keys) entries_.erase(key);
    return {};
  }

  Result<StoreSize> size() override {
    const std::lock_guard lock(mutex_);
    return StoreSize{.entries = entries_.size()};
  }

  Status clear() override {
    const std::lock_guard lock(mutex_);
    entries_.clear();
    return {};
  }

  Result<std::vector<WindowState>> reserve(std::span<const QuotaWindow> windows,
                                           const std::string& ticket) override {
    const std::lock_guard lock(mutex_);
    Result<std::vector<WindowState>> states = inspect(windows);
    for (std::size_t i = 0; i < windows.size(); ++i) {
      if ((*states)[i].used >= windows[i].limit || (*states)[i].paused_for > Duration::zero())
        return states;
    }
    static_cast<void>(settle(windows, ticket));
    return states;
  }

  Status settle(std::span<const QuotaWindow> windows, const std::string& ticket) override {
    const std::lock_guard lock(mutex_);
    for (const QuotaWindow& window : windows)
      slots_[window.key][ticket] = clock_->now() + window.hold;
    return {};
  }

  Status pause(const std::string& key, Duration duration) override {
    const std::lock_guard lock(mutex_);
    pauses_[key] = std::max(pauses_[key], clock_->now() + duration);
    return {};
  }

  Result<std::vector<WindowState>> inspect(std::span<const QuotaWindow> windows) override {
    const std::lock_guard lock(mutex_);
    const Instant now = clock_->now();
    std::vector<WindowState> states;
    // The client asks about one key with a hundred limits.
    std::map<std::string, std::vector<Duration>> known;
    for (const QuotaWindow& window : windows) {
      if (!known.contains(window.key)) known[window.key] = waits_in(window.key, now);
      const std::vector<Duration>& waits = known[window.key];
      const int used = static_cast<int>(waits.size());
      const auto deciding = static_cast<std::size_t>(std::max(used - window.limit, 0));
      states.push_back({used, waits.empty() ? Duration() : waits[deciding],
                        std::max(pauses_[window.key] - now, Duration())});
    }
    return states;
  }

 private:
  struct Entry {
    std::string value;
    Instant expires;
  };

  // Until each taken slot frees, soonest first.
  std::vector<Duration> waits_in(const std::string& key, Instant now) {
    std::erase_if(slots_[key], [now](const auto& slot) { return slot.second <= now; });
    std::vector<Duration> waits;
    for (const auto& [ticket, frees] : slots_[key]) waits.push_back(frees - now);
    std::sort(waits.begin(), waits.end());
    return waits;
  }

  const std::shared_ptr<Clock> clock_;
  std::recursive_mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, std::map<std::string, Instant>> slots_;
  std::map<std::string, Instant> pauses_;
};

}  // namespace devknowledge::test
