#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "devknowledge/detail/base/enum_names.hpp"
#include "devknowledge/query.hpp"
#include "devknowledge/quota.hpp"
#include "devknowledge/status.hpp"

namespace devknowledge {

/// A call, as an Observer knows it. A method with several steps, such as search_documents(), makes
/// one call for each.
struct ObservedCall {
  std::uint64_t id = 0;           ///< From 1, within one client.
  std::shared_ptr<void> state{};  ///< The observer's own. It may set this when the call starts.
};

/// A call has been made. Its query has not been checked yet.
struct CallStartEvent {
  ObservedCall& call;
  const Query& query;
  /// What Observer::capture_context() gave on the thread that called the method.
  const std::shared_ptr<void>& context;
};

/// Where a call's results came from.
enum class CacheOutcome {
  Miss,     ///< None came from the cache.
  Partial,  ///< Some did.
  Hit,      ///< All did.
  Stale,    ///< Some are expired copies.
};
constexpr std::string_view to_string(CacheOutcome value) {
  return detail::enum_name(value, {"Miss", "Partial", "Hit", "Stale"});
}

/// A call has all its results.
struct CallEndEvent {
  const ObservedCall& call;
  const Status& status;  ///< That of its first result that failed.
  Duration elapsed;
  CacheOutcome cache;
  std::size_t cache_hits;
};

/// An attempt has ended.
struct AttemptEvent {
  const Query& query;
  int attempt;  ///< From 1.
  const Status& status;
  Duration elapsed;
  std::size_t bytes;
  std::uint64_t id = 0;                   ///< From 1, within one client.
  std::span<const ObservedCall> calls{};  ///< Those that it carried, even if they have left.
  bool abandoned = false;                 ///< They all left, so it was CANCELLED.
  std::string_view endpoint{};
  std::string_view transport{};  ///< Capabilities::name.
};

/// A call's policy has granted a retry.
struct RetryEvent {
  const Query& query;  ///< For documents, it holds that call's names that have failed together.
  const Status& status;
  Duration delay;
};

/// Requests must wait for quota.
struct WaitEvent {
  QuotaGroup group;
  Duration wait;
  bool refused;  ///< The service refused a request; otherwise the client is keeping to its limit.
};

/// Sees what a client does. It must not block. An exception from it is reported on stderr, and goes
/// no further. The first three members are called on any thread, and perhaps at the same time. The
/// others are called on the client's event loop.
class Observer {
 public:
  virtual ~Observer() = default;
  /// What the calling thread knows of its caller, such as the current span.
  virtual std::shared_ptr<void> capture_context() { return nullptr; }
  /// Called for every call, even one that the cache answers.
  virtual void on_call_start(const CallStartEvent& /*event*/) {}
  /// Called once for each start, before the caller gets the result.
  virtual void on_call_end(const CallEndEvent& /*event*/) {}
  /// Called after every attempt: passed, failed or abandoned.
  virtual void on_attempt(const AttemptEvent& /*event*/) {}
  /// Called before every backoff.
  virtual void on_retry(const RetryEvent& /*event*/) {}
  /// Called when a quota group begins to wait.
  virtual void on_wait(const WaitEvent& /*event*/) {}
  /// Called once, before the first request of a client that has no credentials.
  virtual void on_anonymous() {}
  /// The store failed, was slow or held a damaged entry. The client goes on without it.
  virtual void on_store_error(const Status& /*status*/) {}
};

/// An Observer that gives `write` one line for each attempt, wait and fault, without a line break.
/// By default the lines go to stderr. They hold no credential and no control character.
std::shared_ptr<Observer> make_logger(std::function<void(std::string_view)> write = {});

/// An Observer that tells each of `observers` in turn, and skips null ones. Each has its own
/// context and ObservedCall::state, and one that throws does not keep an event from the others.
std::shared_ptr<Observer> combine_observers(std::vector<std::shared_ptr<Observer>> observers);

/// A client's totals since it was constructed.
struct Stats {
  QuotaReport quota{};  ///< As this client's pacer knows it; see also Client::shared_quota().
  std::uint64_t requests = 0;  ///< Attempts sent, retries included.
  std::uint64_t retries = 0;
  std::uint64_t refusals = 0;    ///< Attempts that the service refused for quota.
  std::uint64_t cache_hits = 0;  ///< Results served from memory or from the store.
  std::uint64_t bytes_received = 0;
  std::uint64_t cache_bytes = 0;  ///< Now in the memory cache.
  Duration quota_wait{};          ///< Time that requests were held for quota, summed over groups.
  Duration backoff_wait{};        ///< Backoff delays, summed over requests.
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
