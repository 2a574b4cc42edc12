#pragma once

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <utility>

#include "devknowledge/client.hpp"
#include "soak/world.hpp"

namespace devknowledge::test {

/// Aborts, so that a debugger or a core dump shows every thread.
[[noreturn]] inline void fail(const std::string& what) {
  std::fprintf(stderr, "FAILED: %s\n", what.c_str());
  std::abort();
}

/// The clients of one route, and what came of their calls. One client lasts the whole run, so that
/// growth inside it shows. The other is replaced again and again.
class Lane {
 public:
  explicit Lane(World::Route route) : route_(std::move(route)) {
    // A client keeps the buffers of its largest reply. That must not look like growth later.
    std::vector<std::string> largest;
    for (unsigned page = 0; page < page_count; ++page) {
      if (page % 100 == 0 || page >= page_count - 16) largest.push_back(name_of(page));
    }
    static_cast<void>(lasting_.batch_get(largest));
  }

  const std::string& name() const { return route_.name; }

  Client client(std::mt19937& random) {
    if (random() % 2 == 0) return lasting_;
    std::optional<Client> other;
    if (random() % 25 == 0) other = make(random());
    const std::lock_guard lock(mutex_);
    if (other) std::swap(passing_, *other);
    return passing_;
  }

  /// Leaves only the lasting client holding anything. No call may be under way.
  void rest() { passing_ = make(0); }

  void count(StatusCode code) { ++outcomes_[static_cast<std::size_t>(code)]; }
  long total(StatusCode code) const { return outcomes_[static_cast<std::size_t>(code)]; }

  std::string report() const {
    std::string text = name() + ": " + std::to_string(clients_) + " clients";
    for (std::size_t code = 0; code < outcomes_.size(); ++code) {
      if (outcomes_[code] == 0) continue;
      text += ", " + std::to_string(outcomes_[code]) + ' ';
      text += to_string(static_cast<StatusCode>(code));
    }
    return text;
  }

 private:
  // Each bit of `variant` switches one layer off.
  Client make(std::size_t variant) {
    ++clients_;
    ClientOptions options = route_.options;
    options.retry = ExponentialBackoff{.initial_delay = 2ms, .max_delay = 50ms, .max_jitter = 5ms};
    options.attempt_timeout = options.answer_attempt_timeout = 1s;
    options.cache.max_bytes = (variant & 1U) != 0 ? 0 : 256 * 1024;
    options.batching = (variant & 2U) == 0;
    options.quota = QuotaLimits{1000, 1000, 1000, 100'000'000, 50ms};
    if ((variant & 4U) != 0) options.quota.reset();
    if ((variant & 8U) != 0) {
      options.credentials = Credentials::token_callback([] {
        return AccessToken{"test-token", std::chrono::system_clock::now() + 200ms};
      });
    }
    return Client(std::move(options));
  }

  const World::Route route_;
  std::atomic<long> clients_ = 0;
  std::array<std::atomic<long>, 17> outcomes_{};
  const Client lasting_ = make(0);
  std::mutex mutex_;
  Client passing_ = make(0);
};

}  // namespace devknowledge::test
