#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "devknowledge/client.hpp"
#include "protocol.hpp"

namespace devknowledge::mcp_server {

/// Hosts give up after 60 s.
inline constexpr std::chrono::seconds max_call_time(45);

/// Google's three tools as an agent should see them.
const ServerSpec& agent_server();

/// As filters::within(), but it refuses a product's bare name, which would match no page.
Result<Filter> sources_filter(const std::vector<std::string>& sources);

/// How many whole pages a call may hold in memory: from 1 to 20.
std::size_t most_pages(const ToolCall& call);

/// Makes the reply. That takes milliseconds, so it is left to a thread other than the event loop.
using MakeReply = std::function<ToolReply()>;

/// Starts a call. All the text of its reply is within `server_limit` and the call's own limit.
/// `options` are from Client::for_steps(), with a timeout. `client` must last until `done`.
void start_tool(const Client& client, const ToolCall& call, std::size_t server_limit,
                const CallOptions& options, std::function<void(MakeReply)> done);

}  // namespace devknowledge::mcp_server
