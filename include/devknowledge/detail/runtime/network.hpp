#pragma once

#include "devknowledge/runtime.hpp"

namespace devknowledge::detail {

/// The HTTP of an event loop, and where the loop waits when no source is busy.
class Network : public EventSource {
 public:
  /// As Runtime::fetch().
  virtual Pending fetch(HttpRequest request, Done<HttpResponse> done) = 0;
  /// Closes the connections. Nothing is fetched afterwards.
  virtual void close() = 0;
};

}  // namespace devknowledge::detail
