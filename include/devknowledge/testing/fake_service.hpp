#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "devknowledge/client_options.hpp"
#include "devknowledge/query.hpp"
#include "devknowledge/testing/fake_clock.hpp"
#include "devknowledge/testing/fault.hpp"

namespace devknowledge::testing {

/// How a FakeService behaves.
struct ServiceOptions {
  /// Pass your own FakeClock to control it. Empty for the real clock.
  std::shared_ptr<Clock> clock = std::make_shared<FakeClock>();
  /// Enforced in fixed windows that open at their first request; the day ends at midnight Pacific.
  /// Nothing for no limits.
  std::optional<QuotaLimits> quota = QuotaLimits();
  Duration latency{};  ///< Before every reply.
  /// Whether a NOT_FOUND names the first missing document. It is not known whether Google's does.
  bool name_missing = false;
  std::string api_key = "test-key";  ///< The key that is accepted. Empty for any.
  std::string token = "test-token";  ///< The bearer token that is accepted. Empty for any.
  bool built_in_corpus = true;       ///< Whether to start with a few pages on example hosts.
  bool keep_log = true;              ///< Whether requests() has anything to tell.
  /// Requests in a window without credentials, gets and searches together. Google's is not
  /// published. It applies only while `quota` is set.
  int anonymous_quota = 20;
};

/// A request that a FakeService received.
struct LoggedRequest {
  Query query{};
  Headers headers{};
  Instant time{};  ///< Of its arrival, on the service's clock.
  /// How it ended: UNAVAILABLE if it was dropped or cut off, DEADLINE_EXCEEDED if it stalled.
  Status status{};
};

/// What a server should do about one request.
struct Served {
  Result<Reply> reply;  ///< With its view and mask applied; or the error, scripted or not.
  Duration delay{};     ///< How long to wait first.
  Fault fault{};        ///< The server must act out Stall, Drop, CutOff and Raw.
};

/// A stand-in for the service, to test your code with the real Client above it. It follows the
/// published contract, but its search only matches words and its answers only quote the top hits.
/// A cheap, thread-safe handle: copies, transports and servers share one service and keep it alive.
class FakeService {
 public:
  /// @{
  FakeService();
  explicit FakeService(ServiceOptions options);
  /// @}

  // A move copies, so that there is no empty service.
  FakeService(const FakeService&) = default;
  FakeService& operator=(const FakeService&) = default;

  /// Options for a Client of this service, in process: its transport, key, clock and quota, and a
  /// loopback endpoint that is never dialled.
  ClientOptions client_options() const;
  /// Serves in process, and waits on the client's clock.
  TransportFactory transport() const;
  /// As given, with the clock filled in.
  const ServiceOptions& options() const;

  /// Adds or replaces a document, and returns its resource name. `name` (else `uri`) may take any
  /// form that document_name() takes; if it refuses, this fails as Result::value() does. Sets the
  /// length, and an empty uri, data source, update time or title (from the first heading).
  /// @{
  std::string add(Document document) const;
  std::string add(std::string_view name, std::string content) const;
  /// @}
  /// Removes a document. Returns whether it was there.
  bool remove(std::string_view name) const;
  /// Adds the documents of a folder (`host/path.md`, with or without front matter) or of a JSONL
  /// file, and returns their number. After an error, which names the file, none has been added.
  Result<std::size_t> load(const std::string& path) const;
  /// The resource names of all the documents, sorted.
  std::vector<std::string> names() const;

  /// Queues a fault for the next `times` requests that have none yet.
  void script(const Fault& fault, std::size_t times = 1) const;
  /// Asks `hook` for the fault of each request that finds the queue empty. It is called for one
  /// request at a time, and may use the service.
  void on_request(std::function<Fault(const Query&)> hook) const;
  /// Takes the service down, or brings it back. While it is down, every request is logged and gets
  /// UNAVAILABLE. It spends no quota and meets no fault.
  void set_down(bool down) const;

  /// The requests so far, in order of arrival.
  std::vector<LoggedRequest> requests() const;
  /// Empties that log.
  void clear_requests() const;

  /// Handles one request without waiting: faults, credentials, quota, the method and the log.
  /// Servers for any protocol are built on this. MCP's tool queries are UNIMPLEMENTED.
  Served serve(const Query& query, const Headers& headers) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace devknowledge::testing

#include "devknowledge/detail/base/end_header.hpp"
