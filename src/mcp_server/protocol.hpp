#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "devknowledge/runtime.hpp"

// The server's side of MCP, in the revisions from 2024-11-05 to 2026-07-28, without any I/O.
namespace devknowledge::mcp_server {

inline constexpr std::size_t max_message_bytes = std::size_t{4} << 20U;
/// The least budget that holds a page's header, some text, and how to get the rest.
inline constexpr std::size_t least_reply_bytes = 1000;

enum class ToolName { SearchDocuments, GetDocuments, AnswerQuery };
enum class Argument { Query, Names, Sources, Section, Limit, Offset, MaxBytes, Language, Outline };

struct Parameter {
  Argument argument;
  std::string description;
};

struct ToolSpec {
  ToolName name;
  std::string description;
  std::vector<Parameter> parameters;  ///< The first is required.
};

struct ServerSpec {
  std::string name;
  std::string instructions;
  std::vector<ToolSpec> tools;
  /// Whether a model writes the arguments. They are then repaired where their meaning is plain, and
  /// a mistake is a tool's result, which the model sees. Otherwise it is the protocol's error.
  bool serves_models = false;
};

/// A call whose arguments are of the right types.
struct ToolCall {
  std::string id{};  ///< The request's, as JSON.
  ToolName tool{};
  std::string query{};
  std::vector<std::string> names{};
  std::vector<std::string> sources{};
  std::string section{};
  std::optional<std::size_t> limit{};
  std::optional<std::size_t> offset{};
  std::optional<std::size_t> max_bytes{};
  std::string language{};
  bool outline = false;
  std::string note{};  ///< What was left out of the arguments that were sent.
};

struct ToolReply {
  std::string text{};
  bool is_error = false;
  bool is_structured = false;  ///< The text is a JSON object, and goes in `structuredContent` too.
};

struct Response {
  int http_status = 202;
  std::string json{};  ///< One line. Empty if there is nothing to say.
};

/// Takes a call's reply, or nothing if the call was cancelled. Call it once, on any thread.
using ToolDone = std::function<void(std::optional<ToolReply>)>;

struct Handlers {
  std::function<void(const ToolCall&, ToolDone)> call{};
  std::function<void(const std::string& id)> cancel{};
  std::function<void(const Response&)> respond{};  ///< Called once for each message.
};

/// Handles one message, or a batch of them. `http` is null on stdio. The server keeps no state: a
/// client may skip the handshake, as it may with Google's.
void handle(const ServerSpec& server, std::string_view message, const Headers* http,
            const Handlers& handlers);

}  // namespace devknowledge::mcp_server
