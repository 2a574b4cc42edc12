#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <chrono>
#include <memory>
#include <string>

#include "devknowledge/store.hpp"

namespace devknowledge {

/// Settings for open_redis_store().
struct RedisOptions {
  /// Starts every key. Nothing outside it is read or changed.
  std::string prefix = "devknowledge:";
  /// For connecting, and for each round trip.
  Duration timeout = std::chrono::seconds(1);
  /// The path of the only roots to trust, as PEM. Empty for those that the curl command trusts.
  std::string ca_file{};
  /// A PEM file with this client's certificate and key, for a server that asks for one.
  std::string client_certificate_file{};
  /// If false, opening checks only the URL, and the first call connects. A program can then start
  /// while the server is down.
  bool connect_at_open = true;
};

/// Connects to a store on Redis or Valkey, for many machines. Link `devknowledge::redis`.
///
/// `url` is `redis://[[user]:password@]host[:port][/database]`, the same with `rediss://` for TLS,
/// or `unix://[[user]:password@]/path[?db=database]`. A `rediss://` URL may give the two files of
/// RedisOptions, as in `?ca_file=PATH&client_certificate_file=PATH`; the options outrank it. Fails
/// with INVALID_ARGUMENT for a bad URL, UNAVAILABLE or DEADLINE_EXCEEDED without a server,
/// UNAUTHENTICATED for a refused password, and FAILED_PRECONDITION for a cluster, a server that
/// cannot be verified, or a prefix that holds a newer format or another program's data. No error
/// shows the password. A forked child must open a store of its own.
Result<std::shared_ptr<Store>> open_redis_store(const std::string& url, RedisOptions options = {});

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
