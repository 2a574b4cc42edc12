#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "devknowledge/clock.hpp"
#include "devknowledge/credentials.hpp"
#include "devknowledge/observer.hpp"
#include "devknowledge/quota.hpp"
#include "devknowledge/retry_policy.hpp"
#include "devknowledge/transport.hpp"

namespace devknowledge {

class Pacer;
class Store;

/// What is cached, and for how long. A lifetime of zero keeps nothing of that kind.
struct CacheOptions {
  /// The bound on the memory cache. 0 switches it off; a Store is still used.
  std::size_t max_bytes = std::size_t{64} << 20U;
  Duration documents = std::chrono::hours(1);
  Duration searches = std::chrono::minutes(5);
  Duration answers = std::chrono::hours(1);
  Duration not_found = std::chrono::minutes(1);
  /// How long after it has expired a copy may stand in for a call that failed through an outage,
  /// a timeout or spent quota. Result::stale() marks it.
  Duration serve_stale_for{};
  /// How long after it has expired a copy is kept for CacheMode::Offline. It is never less than
  /// `serve_stale_for`.
  Duration keep_expired_for{};
};

/// `ExponentialBackoff()`, compiled into the library so that your files need not compile it.
RetryPolicy default_retry();

/// A client's settings. The defaults suit Google's service and its default quota.
struct ClientOptions {
  Credentials credentials{};
  /// Scheme, host and port. Empty for DEVELOPERKNOWLEDGE_ENDPOINT, else Google's. Plain http:// is
  /// allowed only to loopback.
  std::string endpoint{};
  /// The project whose quota is used. Empty for the one that comes with the credentials.
  std::string quota_project{};
  ApiVersion api_version = ApiVersion::V1;
  /// How to speak to the service: rest_transport(), mcp_transport(), grpc_transport() or your own.
  TransportFactory transport = rest_transport();

  /// The path of the only roots to trust, as PEM. Empty for those that the curl command trusts.
  std::string ca_file{};
  /// A proxy's URL. Nothing for the usual variables; empty for no proxy.
  std::optional<std::string> proxy{};
  /// Your product, put before the library's own name in the User-Agent.
  std::string user_agent{};
  /// The limit on one reply, after decompression.
  std::size_t max_reply_bytes = std::size_t{64} << 20U;

  RetryPolicy retry = default_retry();
  /// For one attempt, counted anew whenever 4 KiB more of its reply has come. It is raised by half
  /// after each DEADLINE_EXCEEDED.
  Duration attempt_timeout = std::chrono::seconds(30);
  /// The same, for answers.
  Duration answer_attempt_timeout = std::chrono::seconds(60);

  /// The limits to keep to. Nothing switches pacing off.
  std::optional<QuotaLimits> quota = QuotaLimits();
  /// A pacer that this client shares with others. It replaces `quota`.
  std::shared_ptr<Pacer> pacer{};
  /// Whether independent calls share requests.
  bool batching = true;
  CacheOptions cache{};
  /// A cache and a quota that this process shares with others.
  std::shared_ptr<Store> store{};

  std::shared_ptr<Observer> observer{};
  /// Empty for the real clock.
  std::shared_ptr<Clock> clock{};
  /// Uniform in [0, 1), for jitter. Empty for the system's entropy.
  std::function<double()> random{};
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
