#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <functional>
#include <optional>
#include <string>

#include "devknowledge/transport.hpp"

namespace devknowledge {

/// An MCP server's report on a tool call that is still running.
struct McpProgress {
  std::string tool{};             ///< Such as "answer_query".
  double progress = 0;            ///< In the server's own unit. It grows with each report.
  std::optional<double> total{};  ///< In the same unit, if the server knows it.
  std::string message{};          ///< The server's text, as it came.
};

/// The settings of mcp_transport().
struct McpOptions {
  /// If set, servers are asked for progress. It runs on the event loop, and must not block.
  /// Progress does not extend a timeout.
  std::function<void(const McpProgress&)> on_progress{};
};

/// MCP's Streamable HTTP at `/mcp`, on libcurl, for revisions 2025-03-26 to 2026-07-28. A handshake
/// is made only if the server demands one. Filters, paging, views, masks and ApiVersion::V1Alpha
/// cannot be expressed, and are UNIMPLEMENTED.
TransportFactory mcp_transport(McpOptions options = {});

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
