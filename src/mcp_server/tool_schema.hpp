#pragma once

#include "devknowledge/result.hpp"
#include "json.hpp"
#include "protocol.hpp"

namespace devknowledge::mcp_server {

/// The list for `tools/list`. Its schemas use nothing that a host is known to refuse.
Json describe_tools(const ServerSpec& server);

/// Checks the parameters of `tools/call` against those schemas. A null counts as left out.
/// NOT_FOUND for an unknown tool, and INVALID_ARGUMENT for its arguments.
Result<ToolCall> read_tool_call(const ServerSpec& server, const Json& params);

}  // namespace devknowledge::mcp_server
