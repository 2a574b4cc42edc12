#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "devknowledge/detail/base/enum_names.hpp"
#include "devknowledge/query.hpp"
#include "devknowledge/runtime.hpp"

namespace devknowledge {

/// The version of the API to call. Both have the same methods and fields.
enum class ApiVersion { V1, V1Alpha };
constexpr std::string_view to_string(ApiVersion value) {
  return detail::enum_name(value, {"V1", "V1Alpha"});
}

/// What chose a Connection's trusted roots.
enum class RootsSource { Option, Environment, System };
constexpr std::string_view to_string(RootsSource value) {
  return detail::enum_name(value, {"Option", "Environment", "System"});
}

/// How to reach the service, with the environment and the defaults filled in.
struct Connection {
  std::string endpoint{};  ///< Scheme, host and optional port, without a trailing slash.
  ApiVersion api_version = ApiVersion::V1;
  std::string ca_file{};               ///< Empty for the TLS library's own roots.
  std::optional<std::string> proxy{};  ///< Nothing for the environment's; empty for none.
  std::string user_agent{};
  std::size_t max_reply_bytes = 0;
  std::string ca_folder{};  ///< More roots, under OpenSSL's hashed names; empty for none.
  RootsSource roots_source = RootsSource::System;
  std::string ca_pem{};  ///< If set, the roots to use in place of `ca_file`.
};

/// What a transport can express. The client refuses a call that needs more.
struct Capabilities {
  std::string name{};  ///< Such as "REST": for messages, and to keep cached replies apart.
  bool filters = true;
  bool paging = true;
  bool views = true;
  bool masks = true;
  bool tools = false;
  bool names_in_url = false;  ///< Batches must also fit the limit on a URL's length.
};

/// One try at one request. The references last only until Transport::send() returns.
struct Attempt {
  const Query& query;      ///< Already validated.
  const Headers& headers;  ///< The credential and the quota project.
  Duration timeout;        ///< For the server's information; the client enforces it.
  /// If set, may be copied, and told on the event loop how much of the reply has come so far. An
  /// attempt that makes progress is not timed out.
  std::function<void(std::size_t bytes)> on_progress{};
};

/// What came of an Attempt.
struct Outcome {
  Result<Reply> reply;
  std::size_t bytes = 0;  ///< Received, for Stats.
};

/// Carries single attempts, and holds no policy. It is used and destroyed on the event loop, and
/// must not block there.
class Transport {
 public:
  virtual ~Transport() = default;
  /// Called once, before the first attempt.
  virtual Capabilities capabilities() const = 0;
  /// Starts an attempt. Calls `done` as a Done is called. An error should set its Origin.
  [[nodiscard]] virtual Pending send(const Attempt& attempt, std::function<void(Outcome)> done) = 0;
};

/// Makes a client's transport while the client is constructed, without network I/O. The runtime
/// outlives the transport. An error fails every call of that client.
using TransportFactory =
    std::function<Result<std::unique_ptr<Transport>>(Runtime&, const Connection&)>;

/// JSON over HTTP/2 on libcurl: the default.
TransportFactory rest_transport();

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
