#include "protocol.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <utility>

#include "devknowledge/version.hpp"
#include "tool_schema.hpp"

namespace devknowledge::mcp_server {
namespace {

using Respond = std::function<void(const Response&)>;

constexpr const char* stateless_revision = "2026-07-28";
constexpr const char* last_handshake_revision = "2025-11-25";
constexpr std::array revisions{stateless_revision, last_handshake_revision, "2025-06-18",
                               "2025-03-26", "2024-11-05"};
constexpr std::size_t max_batch_size = 100;
// Each costs far more memory than its one byte.
constexpr std::ptrdiff_t max_brackets = 100'000;

enum class ErrorCode {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  HeaderMismatch = -32020,
  UnsupportedVersion = -32022,
};

Response error(int http_status, const Json& id, ErrorCode code, const std::string& message,
               const Json& data = {}) {
  Json facts{{"code", static_cast<int>(code)}, {"message", message}};
  if (!data.is_null()) facts["data"] = data;
  Json reply{{"jsonrpc", "2.0"}, {"error", facts}};
  // Unlike JSON-RPC, MCP has no null id.
  if (!id.is_null()) reply["id"] = id;
  return {http_status, dump(reply)};
}

bool is_supported(const std::string& revision) {
  return std::find(revisions.begin(), revisions.end(), revision) != revisions.end();
}

std::string header(const Headers* http, std::string_view name) {
  if (http == nullptr) return {};
  for (const auto& [key, value] : *http) {
    if (key == name) return value;
  }
  return {};
}

// A web page that has pointed its own name at 127.0.0.1 still sends that name.
bool is_local_origin(std::string_view origin) {
  origin.remove_prefix(std::min(origin.find("//") + 2, origin.size()));
  if (!origin.ends_with(']')) origin = origin.substr(0, origin.rfind(':'));
  return origin == "localhost" || origin == "127.0.0.1" || origin == "[::1]";
}

// One request that wants a reply.
class Exchange {
 public:
  Exchange(const ServerSpec& server, const Json& request, const Headers* http)
      : server_(server),
        http_(http),
        id_(member(request, "id")),
        method_(text_of(member(request, "method"))),
        params_(member(request, "params")) {}

  void run(const Handlers& handlers, const Respond& respond) const {
    if (const std::optional<Response> refused = refusal()) return respond(*refused);
    if (method_ != "tools/call") return respond(answer());
    Result<ToolCall> call = read_tool_call(server_, params_);
    if (!call) return respond(bad_call(call.status()));
    call->id = dump(id_);
    handlers.call(*call,
                  [respond, empty = envelope(Json::object())](std::optional<ToolReply> reply) {
                    respond(reply ? with_tool_reply(empty, std::move(*reply)) : Response());
                  });
  }

 private:
  const Json& meta(const std::string& name) const {
    return member(member(params_, "_meta"), "io.modelcontextprotocol/" + name);
  }

  std::string revision() const {
    const std::string own = text_of(meta("protocolVersion"));
    return own.empty() ? header(http_, "mcp-protocol-version") : own;
  }

  bool stateless() const {
    return revision() == stateless_revision || method_ == "server/discover";
  }

  std::optional<Response> refusal() const {
    // A client that starts with the handshake learns the revision from its reply.
    if (method_ == "initialize") return std::nullopt;
    if (!revision().empty() && !is_supported(revision())) {
      return error(400, id_, ErrorCode::UnsupportedVersion, "Unsupported protocol version",
                   {{"supported", revisions}, {"requested", revision().substr(0, 80)}});
    }
    if (!stateless()) return std::nullopt;
    if (!meta("protocolVersion").is_string() || !meta("clientCapabilities").is_object()) {
      return error(400, id_, ErrorCode::InvalidParams,
                   "params._meta must hold the protocol version and the client's capabilities.");
    }
    const bool headers_agree =
        header(http_, "mcp-protocol-version") == revision() &&
        header(http_, "mcp-method") == method_ &&
        (method_ != "tools/call" || header(http_, "mcp-name") == text_of(member(params_, "name")));
    if (http_ == nullptr || headers_agree) return std::nullopt;
    return error(400, id_, ErrorCode::HeaderMismatch,
                 "MCP-Protocol-Version, Mcp-Method and Mcp-Name must repeat the body's values.");
  }

  Response bad_call(const Status& mistake) const {
    const bool is_unknown_tool = mistake.code() == StatusCode::NotFound;
    if (is_unknown_tool || !server_.serves_models) {
      return error(200, id_, ErrorCode::InvalidParams, mistake.message());
    }
    return with_tool_reply(envelope(Json::object()), {.text = mistake.message(), .is_error = true});
  }

  Json identity() const { return {{"name", server_.name}, {"version", std::string(version)}}; }

  Json introduction() const {
    return {{"capabilities", {{"tools", Json::object()}}}, {"instructions", server_.instructions}};
  }

  Response answer() const {
    Json result = Json::object();
    if (method_ == "initialize") {
      const std::string asked = text_of(member(params_, "protocolVersion"));
      result = introduction();
      result["protocolVersion"] =
          is_supported(asked) && asked != stateless_revision ? asked : last_handshake_revision;
      result["serverInfo"] = identity();
    } else if (method_ == "server/discover") {
      result = cacheable(introduction());
      result["supportedVersions"] = revisions;
    } else if (method_ == "tools/list") {
      result = cacheable({{"tools", describe_tools(server_)}});
    } else if (method_ != "ping") {
      return error(stateless() ? 404 : 400, id_, ErrorCode::MethodNotFound,
                   "Method not found: " + shown(method_));
    }
    return {200, dump(envelope(std::move(result)))};
  }

  Json cacheable(Json result) const {
    if (stateless()) result.update({{"ttlMs", 3'600'000}, {"cacheScope", "public"}});
    return result;
  }

  Json envelope(Json result) const {
    if (stateless()) {
      result["resultType"] = "complete";
      result["_meta"]["io.modelcontextprotocol/serverInfo"] = identity();
    }
    return {{"jsonrpc", "2.0"}, {"id", id_}, {"result", std::move(result)}};
  }

  static Response with_tool_reply(Json message, ToolReply reply) {
    Json& result = message["result"];
    if (reply.is_structured) result["structuredContent"] = Json::parse(reply.text);
    if (reply.is_error) result["isError"] = true;
    result["content"][0] = {{"type", "text"}, {"text", std::move(reply.text)}};
    return {200, dump(message)};
  }

  const ServerSpec& server_;
  const Headers* http_;
  const Json& id_;
  std::string method_;
  const Json& params_;
};

bool is_id(const Json& id) { return id.is_string() || id.is_number(); }

void handle_one(const ServerSpec& server, const Json& message, const Headers* http,
                const Handlers& handlers, const Respond& respond) {
  const Json& id = member(message, "id");
  const Json& method = member(message, "method");
  const bool is_reply = message.contains("result") || message.contains("error");
  if (method.is_null() && is_reply) return respond({});
  const Json& edition = member(message, "jsonrpc");
  if ((!edition.is_null() && edition != "2.0") || !method.is_string() ||
      (message.contains("id") && !is_id(id))) {
    return respond(
        error(400, is_id(id) ? id : Json(), ErrorCode::InvalidRequest,
              "A request needs \"jsonrpc\": \"2.0\", a method, and a string or number as "
              "its id."));
  }
  if (is_id(id)) return Exchange(server, message, http).run(handlers, respond);
  const Json& cancelled = member(member(message, "params"), "requestId");
  if (text_of(method) == "notifications/cancelled" && is_id(cancelled) && handlers.cancel) {
    handlers.cancel(dump(cancelled));
  }
  respond({});
}

// Gathers the responses to a batch, which revision 2025-03-26 allows.
Respond gatherer(std::size_t count, Respond respond) {
  struct Gathered {
    std::mutex mutex;
    std::size_t count = 0;
    std::string list;
  };
  return [count, respond = std::move(respond),
          gathered = std::make_shared<Gathered>()](const Response& one) {
    const std::lock_guard lock(gathered->mutex);
    if (!one.json.empty()) gathered->list += (gathered->list.empty() ? '[' : ',') + one.json;
    ++gathered->count;
    if (gathered->count < count) return;
    respond(gathered->list.empty() ? Response() : Response{200, gathered->list + ']'});
  };
}

}  // namespace

void handle(const ServerSpec& server, std::string_view message, const Headers* http,
            const Handlers& handlers) {
  const auto refuse = [&handlers](int http_status, ErrorCode code, const std::string& why) {
    handlers.respond(error(http_status, {}, code, why));
  };
  if (const std::string origin = header(http, "origin");
      !origin.empty() && !is_local_origin(origin)) {
    return refuse(403, ErrorCode::InvalidRequest, "Only a local Origin may call this server.");
  }
  const auto is_bracket = [](char c) { return c == '[' || c == '{'; };
  if (message.size() > max_message_bytes ||
      std::count_if(message.begin(), message.end(), is_bracket) > max_brackets) {
    return refuse(413, ErrorCode::InvalidRequest,
                  "The message is over 4 MiB, or has over 100,000 lists and objects.");
  }
  const Json json = Json::parse(message, nullptr, false);
  if (json.is_discarded()) return refuse(400, ErrorCode::ParseError, "The message is not JSON.");
  if (!json.is_array()) return handle_one(server, json, http, handlers, handlers.respond);
  if (json.empty() || json.size() > max_batch_size) {
    return refuse(400, ErrorCode::InvalidRequest, "A batch holds 1 to 100 messages.");
  }
  const Respond gather = gatherer(json.size(), handlers.respond);
  for (const Json& item : json) handle_one(server, item, http, handlers, gather);
}

}  // namespace devknowledge::mcp_server
