#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "devknowledge/clock.hpp"
#include "devknowledge/headers.hpp"
#include "devknowledge/result.hpp"

namespace devknowledge {

/// Work under way on a client's event loop. Destroying it cancels the work, after which its
/// callbacks are not called. It may be destroyed inside one of them.
class Operation {
 public:
  Operation() = default;
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;
  virtual ~Operation() = default;
};

/// Owns an Operation.
using Pending = std::unique_ptr<Operation>;

/// Receives an outcome once, on the event loop, and never before the starting function returns.
template <class T>
using Done = std::function<void(Result<T>)>;

/// The head and body of an HTTP reply.
struct HttpResponse {
  int status = 0;
  Headers headers{};
  std::string body{};          ///< Decompressed.
  std::size_t wire_bytes = 0;  ///< The size of the body as it was received.

  /// The first header of this lower-case name; empty if there is none.
  std::string_view header(std::string_view name) const {
    for (const auto& [key, value] : headers) {
      if (key == name) return value;
    }
    return {};
  }
};

/// An HTTP request. The client's CA file, proxy, user agent and size limit apply to it.
struct HttpRequest {
  std::string url{};
  Headers headers{};
  std::optional<std::string> body{};  ///< POST with a body, GET without.
  bool bypass_proxy = false;
  /// If set, sees the reply each time that its body grows, and may consume from the body.
  std::function<void(HttpResponse&)> on_progress{};
};

/// A source of I/O that has its own way to wait, such as gRPC's completion queue. The event loop
/// waits in it, so its replies need no change of thread. Only wake() is called off the loop.
class EventSource : public Clock::Sleeper {
 public:
  virtual ~EventSource() = default;
  /// Whether it has work under way. Only then is it polled, and a fake clock stands still.
  virtual bool busy() const = 0;
  /// Waits for an event, a wake() or `timeout`, and runs the callbacks that are due.
  virtual void poll(Duration timeout) = 0;
};

/// What a Transport gets from its client. Only post() and clock() may be used off the event loop.
class Runtime {
 public:
  /// The client's clock.
  virtual Clock& clock() = 0;
  /// Runs `task` on the event loop. Tasks run in the order posted.
  virtual void post(std::function<void()> task) = 0;
  /// Runs `task` at `when`, or as soon as possible after it.
  [[nodiscard]] virtual Pending at(Instant when, std::function<void()> task) = 0;
  /// Makes one HTTP exchange, with no timeout, retry or redirect. Any HTTP status is a success.
  [[nodiscard]] virtual Pending fetch(HttpRequest request, Done<HttpResponse> done) = 0;
  /// Marks real work that runs on another thread, during which a fake clock stands still.
  [[nodiscard]] virtual Pending hold() = 0;

  /// Polls `source` from now on. The runtime keeps it, and may wake it after the transport has
  /// gone.
  virtual void add_source(std::shared_ptr<EventSource> source) = 0;

  /// Runs `task` once the running callback has returned.
  [[nodiscard]] Pending soon(std::function<void()> task) { return at({}, std::move(task)); }

 protected:
  ~Runtime() = default;
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
