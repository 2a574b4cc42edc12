#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <memory>

#include "devknowledge/client.hpp"

/// Traces and metrics for OpenTelemetry. Link `devknowledge::otel`, and set the global providers
/// first.
namespace devknowledge::otel {

/// What is recorded beyond the defaults.
struct Options {
  /// Whether spans hold queries, document names and the text of errors, which may quote them.
  bool record_text = false;
};

/// For ClientOptions::observer. Each call is a span under the caller's current one, and each
/// attempt is a span that links to all the calls in its batch. Credentials are never recorded.
std::shared_ptr<Observer> make_observer(Options options = {});

/// Reports the quota that the client has left, for as long as the result is kept. The result holds
/// a copy of the client.
[[nodiscard]] std::shared_ptr<void> watch_quota(const Client& client);

}  // namespace devknowledge::otel

#include "devknowledge/detail/base/end_header.hpp"
