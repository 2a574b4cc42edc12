#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <istream>
#include <string_view>

#include "devknowledge/client.hpp"

namespace devknowledge::mcp_server {

enum class Replies {
  ForAgents,  ///< Text that fits a budget.
  AsGoogle,   ///< Google's own JSON, with whole pages and no budget.
};

struct ServerOptions {
  CallOptions call{};             ///< For each call. Its stop token is not used.
  std::size_t max_bytes = 24000;  ///< For all the text of a reply.
  /// How long, in all, to wait for the service after the input has ended.
  Duration closing_wait = std::chrono::seconds(3);
  Replies replies = Replies::ForAgents;
};

using WriteLine = std::function<void(std::string_view)>;

/// Serves the agent's tools, one message a line, until `input` ends and every call has its reply.
/// `write_line` is called on one other thread, and may block. Memory stays bounded: calls wait for
/// their turn, and the input is left unread while some thousands of messages have no reply.
void serve_stdio(const Client& client, const ServerOptions& options, std::istream& input,
                 const WriteLine& write_line);

}  // namespace devknowledge::mcp_server
