#pragma once

#include <chrono>
#include <memory>
#include <stop_token>
#include <utility>

#include "devknowledge/retry_policy.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge {

/// How a call uses the cache.
enum class CacheMode {
  Use,      ///< Read it, and keep what is fetched.
  Refresh,  ///< Fetch anew, and keep the result.
  Bypass,   ///< Neither read nor write it.
};

/// The settings of one call. Each setter has a getter of the same name.
class CallOptions {
 public:
  // Not an aggregate: GCC 12 frees one twice when it is built inside a co_await expression.
  CallOptions() noexcept : timeout_(detail::forever) {}

  /// Covers the whole call: queueing, quota, tokens, attempts and backoff. There is none by
  /// default.
  template <class Rep, class Period>
  CallOptions& timeout(std::chrono::duration<Rep, Period> limit) {
    timeout_ = detail::saturate(limit);
    return *this;
  }
  Duration timeout() const { return timeout_; }

  /// Ends the call with CANCELLED, in any phase, without disturbing other calls.
  CallOptions& stop_token(std::stop_token token) {
    stop_token_ = std::move(token);
    return *this;
  }
  const std::stop_token& stop_token() const { return stop_token_; }

  /// Replaces the client's policy. Only calls that use copies of these options share requests.
  CallOptions& retry(RetryPolicy policy) {
    retry_ = policy ? std::make_shared<const RetryPolicy>(std::move(policy)) : nullptr;
    return *this;
  }
  const std::shared_ptr<const RetryPolicy>& retry() const { return retry_; }

  /// Refreshes or bypasses the cache.
  CallOptions& cache(CacheMode mode) {
    cache_ = mode;
    return *this;
  }
  CacheMode cache() const { return cache_; }

 private:
  Duration timeout_;
  std::stop_token stop_token_;
  std::shared_ptr<const RetryPolicy> retry_;
  CacheMode cache_ = CacheMode::Use;
};

}  // namespace devknowledge
