#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <chrono>
#include <cstdint>
#include <memory>
#include <stop_token>
#include <utility>

#include "devknowledge/detail/base/enum_names.hpp"
#include "devknowledge/retry_policy.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge {

namespace detail {
class Engine;
}

/// How a call uses the cache.
enum class CacheMode {
  Use,      ///< Read it, and keep what is fetched.
  Refresh,  ///< Fetch anew, and keep the result.
  Bypass,   ///< Neither read nor write it.
  /// Never ask the service. Any copy that is still kept will do, and Result::age() says how old it
  /// is. Without one, the call is UNAVAILABLE.
  Offline,
};
constexpr std::string_view to_string(CacheMode value) {
  return detail::enum_name(value, {"Use", "Refresh", "Bypass", "Offline"});
}

/// Who goes first when calls have to wait for quota.
enum class Priority {
  /// Bulk for a list of over 20 names, and for the rest of a burst that would fill over five
  /// requests. Otherwise Interactive.
  Auto,
  Interactive,  ///< Someone is waiting for it. Such calls go in the order in which they came.
  Bulk,         ///< It gets the quota that is left, and at least every fourth request.
};
constexpr std::string_view to_string(Priority value) {
  return detail::enum_name(value, {"Auto", "Interactive", "Bulk"});
}

/// The settings of one call. Each setter has a getter of the same name. On a temporary, a setter
/// returns a value, so a reference to the end of a chain does not dangle.
class CallOptions {
 public:
  // Not an aggregate: GCC 12 frees one twice when it is built inside a co_await expression.
  CallOptions() noexcept : timeout_((Duration::max)()) {}

  /// Covers the whole call: queueing, quota, tokens, attempts and backoff. There is none by
  /// default.
  /// @{
  template <class Rep, class Period>
  CallOptions& timeout(std::chrono::duration<Rep, Period> limit) & {
    timeout_ = detail::saturate(limit);
    return *this;
  }
  template <class Rep, class Period>
  CallOptions timeout(std::chrono::duration<Rep, Period> limit) && {
    return std::move(timeout(limit));
  }
  Duration timeout() const { return timeout_; }
  /// @}

  /// As timeout(), but a point on the client's clock, so that several calls can share it. If both
  /// are set, the earlier one holds.
  /// @{
  CallOptions& deadline(Instant end) & {
    deadline_ = end;
    return *this;
  }
  CallOptions deadline(Instant end) && { return std::move(deadline(end)); }
  Instant deadline() const { return deadline_; }
  /// @}

  /// Ends the call with CANCELLED, in any phase, without disturbing other calls.
  /// @{
  CallOptions& stop_token(std::stop_token token) & {
    stop_token_ = std::move(token);
    return *this;
  }
  CallOptions stop_token(std::stop_token token) && {
    return std::move(stop_token(std::move(token)));
  }
  const std::stop_token& stop_token() const { return stop_token_; }
  /// @}

  /// Replaces the client's policy. The call still shares requests with others.
  /// @{
  CallOptions& retry(RetryPolicy policy) & {
    retry_ = policy ? std::make_shared<const RetryPolicy>(std::move(policy)) : nullptr;
    return *this;
  }
  CallOptions retry(RetryPolicy policy) && { return std::move(retry(std::move(policy))); }
  const std::shared_ptr<const RetryPolicy>& retry() const { return retry_; }
  /// @}

  /// Refreshes or bypasses the cache, or uses nothing else.
  /// @{
  CallOptions& cache(CacheMode mode) & {
    cache_ = mode;
    return *this;
  }
  CallOptions cache(CacheMode mode) && { return std::move(cache(mode)); }
  CacheMode cache() const { return cache_; }
  /// @}

  /// Its place among the calls that wait for quota.
  /// @{
  CallOptions& priority(Priority wanted) & {
    priority_ = wanted;
    return *this;
  }
  CallOptions priority(Priority wanted) && { return std::move(priority(wanted)); }
  Priority priority() const { return priority_; }
  /// @}

  /// Only calls with the same number share requests. It keeps doubtful names from failing the
  /// batches of good ones.
  /// @{
  CallOptions& batch_group(std::uint32_t number) & {
    batch_group_ = number;
    return *this;
  }
  CallOptions batch_group(std::uint32_t number) && { return std::move(batch_group(number)); }
  std::uint32_t batch_group() const { return batch_group_; }
  /// @}

 private:
  friend class detail::Engine;

  Duration timeout_;
  Instant deadline_ = (Instant::max)();
  std::stop_token stop_token_;
  std::shared_ptr<const RetryPolicy> retry_;
  std::shared_ptr<void> context_;        // From Observer::capture_context().
  std::shared_ptr<void> context_owner_;  // That observer, as no other could read it.
  CacheMode cache_ = CacheMode::Use;
  Priority priority_ = Priority::Auto;
  std::uint32_t batch_group_ = 0;
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
