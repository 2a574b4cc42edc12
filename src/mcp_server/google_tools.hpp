#pragma once

#include <functional>

#include "agent_tools.hpp"

namespace devknowledge::mcp_server {

/// The three tools with the arguments that Google's server takes.
const ServerSpec& google_server();

/// As start_tool(), but the reply is the JSON that Google's server gives, however long. As there,
/// one missing name fails the whole call.
void start_google_tool(const Client& client, const ToolCall& call, const CallOptions& options,
                       const std::function<void(MakeReply)>& done);

}  // namespace devknowledge::mcp_server
