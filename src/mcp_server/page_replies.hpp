#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "devknowledge/models.hpp"
#include "devknowledge/result.hpp"
#include "protocol.hpp"

namespace devknowledge::mcp_server {

/// The reply of `get_documents`, from one result for each of the call's names.
ToolReply pages_reply(const ToolCall& call, std::vector<Result<Document>> pages,
                      std::size_t max_bytes);

/// A line that says how old a stale or offline copy is. Empty for an age of zero.
std::string age_note(Duration age);
inline constexpr std::size_t age_note_room = 70;

/// An error, with what an agent can do about it.
std::string advice_for(const Status& status);

/// `text` within `max_bytes`, with a mark if it was cut.
std::string shortened(const std::string& text, std::size_t max_bytes);

}  // namespace devknowledge::mcp_server
