#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstdint>
#include <memory>
#include <string>

#include "devknowledge/testing/fake_service.hpp"

namespace devknowledge::testing {

/// How an HttpServer listens and replies.
struct HttpServerOptions {
  std::uint16_t port = 0;  ///< 0 for any free one.
  bool sse = false;        ///< Whether MCP replies are Server-Sent Events instead of plain JSON.
};

/// A FakeService over HTTP/1.1 on 127.0.0.1: REST under /v1 and /v1alpha, and MCP at /mcp. It is in
/// the library only if cpp-httplib was found. Each connection has a thread.
///
/// Latency, delays and stalls take real time, during which a FakeClock stands still. For clients in
/// other processes, give the service the real clock or no quota.
class HttpServer {
 public:
  /// Listens before it returns.
  explicit HttpServer(const FakeService& service = FakeService(), HttpServerOptions options = {});
  /// Calls stop().
  ~HttpServer();

  /// OK, or why the port could not be opened.
  Status status() const;
  /// Such as "http://127.0.0.1:41234".
  std::string url() const;
  /// The service behind it.
  const FakeService& service() const;
  /// FakeService::client_options(), with this endpoint and the REST transport.
  ClientOptions client_options() const;

  /// Closes the port and every connection, at once. Call it from one thread, and not from a hook.
  void stop();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace devknowledge::testing

#include "devknowledge/detail/base/end_header.hpp"
