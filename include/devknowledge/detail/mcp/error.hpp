#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "devknowledge/detail/http/error_reply.hpp"
#include "devknowledge/detail/http/quotation.hpp"
#include "devknowledge/detail/mcp/channel.hpp"

// An MCP failure as a Status: the HTTP status first, then the JSON-RPC error, then `isError`.
namespace devknowledge::detail {

/// The start of `text` as " lower case words ". A document's name becomes the word "document", so
/// that a page about quotas does not read as a spent quota.
inline std::string plain_words(std::string_view text) {
  std::string words = " ";
  for (text = text.substr(0, 4096); !text.empty();) {
    std::size_t size = 1;
    if (words.back() == ' ' && text.starts_with("documents/")) {
      words += "document ";
      size = (std::min)(text.find_first_of(" \n"), text.size());
    } else if (is_alnum(text[0])) {
      words += to_lower(text[0]);
    } else if (words.back() != ' ') {
      words += ' ';
    }
    text.remove_prefix(size);
  }
  return words.back() == ' ' ? words : words + ' ';
}

/// The request that an error is about.
struct Asked {
  std::string tool{};
  std::vector<std::string> texts{};  ///< The user's words in it.
};

/// The code of the first known phrase in the server's own words.
inline StatusCode code_from_prose(const std::string& prose, const Asked& asked) {
  const std::string words = plain_words(without_quotations(prose.substr(0, 65536), asked.texts));
  std::pair<std::size_t, StatusCode> first{std::string::npos, StatusCode::Unknown};
  const auto means = [&](StatusCode code, std::initializer_list<std::string_view> phrases) {
    for (const std::string_view phrase : phrases) {
      const std::size_t at = words.find(' ' + std::string(phrase) + ' ');
      if (at < first.first) first = {at, code};
    }
  };
  means(StatusCode::Unimplemented, {"unknown tool", "no such tool", "tool not found",
                                    "tool" + plain_words(asked.tool) + "not found"});
  // A bare "not found" may be said of a session, a project or a host.
  means(StatusCode::NotFound,
        {"entity was not found", "entity not found", "document was not found", "document not found",
         "documents were not found", "documents not found", "not found document",
         "document does not exist", "no such document"});
  means(StatusCode::ResourceExhausted,
        {"quota exceeded", "quota exhausted", "exceeded your current quota", "resource exhausted",
         "resource has been exhausted", "rate limit exceeded", "too many requests"});
  means(StatusCode::Unauthenticated,
        {"unauthenticated", "api key not valid", "api key is not valid", "api key expired",
         "api key not found", "invalid api key", "authentication credential",
         "authentication credentials"});
  means(StatusCode::PermissionDenied, {"permission denied", "does not have permission",
                                       "has not been used in project", "requires a quota project"});
  means(StatusCode::InvalidArgument, {"invalid argument", "invalid arguments", "invalid params"});
  means(StatusCode::Unavailable, {"service unavailable", "service is unavailable",
                                  "currently unavailable", "temporarily unavailable"});
  means(StatusCode::DeadlineExceeded, {"deadline exceeded", "deadline expired"});
  means(StatusCode::Internal, {"internal error"});
  return first.second;
}

/// The text blocks of a tool's result, joined by line breaks.
inline std::string text_of(const Json& result) {
  std::string text;
  for (const Json& block : result["content"].items()) {
    if (block["type"].text() != "text") continue;
    if (!text.empty()) text += '\n';
    text += block["text"].text();
  }
  return text;
}

/// Whether this is the error object of Google's REST API. JSON-RPC's has neither mark.
inline bool is_google_error(const Json& error) {
  return code_from_name(error["status"].text()) || !error["errors"].items().empty();
}

/// Unknown where the code leaves it to the prose.
constexpr StatusCode code_from_rpc(RpcCode code) {
  switch (code) {
    case RpcCode::MethodNotFound:
      return StatusCode::Unimplemented;
    case RpcCode::ParseError:
    case RpcCode::InvalidRequest:
    case RpcCode::HeaderMismatch:
    case RpcCode::MissingCapability:
    case RpcCode::UnsupportedVersion:
      return StatusCode::FailedPrecondition;
    default:
      return StatusCode::Unknown;
  }
}

inline Status status_from_rpc_error(const RpcReply& reply, const Asked& asked,
                                    StatusDetails details) {
  std::string message = "The MCP server answered with error " +
                        std::to_string(static_cast<std::int64_t>(reply.code())) + ": " +
                        reply.error()["message"].text();
  if (const Json& supported = reply.error()["data"]["supported"]; !supported.is_null()) {
    message += " (it supports " + dump_json(supported) + ')';
  }
  StatusCode code = code_from_rpc(reply.code());
  // Some servers report a tool's own failure in this way.
  const bool from_tool = code == StatusCode::Unknown && reply.http.status / 100 == 2;
  details.origin = from_tool ? Origin::Tool : Origin::Service;
  if (code == StatusCode::Unknown) code = code_from_prose(reply.error()["message"].text(), asked);
  if (code == StatusCode::Unknown && reply.code() == RpcCode::InvalidParams) {
    code = StatusCode::InvalidArgument;
  }
  return {code, std::move(message), std::move(details)};
}

inline Status status_from_tool_error(const Json& result, const Asked& asked,
                                     StatusDetails details) {
  std::string text = text_of(result);
  if (const Result<Json> json = parse_json(text); json && is_google_error(error_object(*json))) {
    return status_from_error_object(error_object(*json), std::move(details));
  }
  details.origin = Origin::Tool;
  const StatusCode code = code_from_prose(text, asked);
  if (trim(text).empty()) text = "The tool " + asked.tool + " failed without saying why.";
  return {code, std::move(text), std::move(details)};
}

/// What the body says, if it holds an error.
inline Status status_from_message(const RpcReply& reply, const Asked& asked, Timestamp now) {
  const bool failed = reply.result()["isError"].is_true();
  if (!failed && error_object(reply.message).as<Json::Object>() == nullptr) return {};
  StatusDetails details = details_from_headers(reply.http, now);
  if (failed) return status_from_tool_error(reply.result(), asked, std::move(details));
  if (is_google_error(error_object(reply.message)) || reply.error().is_null()) {
    return status_from_error_object(error_object(reply.message), std::move(details));
  }
  return status_from_rpc_error(reply, asked, std::move(details));
}

/// Weighs what the body `said` against an HTTP status that is not a success.
inline Status status_under_http_error(const RpcReply& reply, const Status& said) {
  const int http = reply.http.status;
  StatusDetails details = said.details();
  if (code_from_http(http) == StatusCode::NotFound) {
    // This status is about the endpoint or the session, unless a tool spoke or a page is named.
    if (details.origin == Origin::Tool || reply.code() == RpcCode::MethodNotFound ||
        contains(said.message(), "documents/")) {
      return said;
    }
    return {StatusCode::Unimplemented,
            "The MCP server answered HTTP " + std::to_string(http) +
                ". Check the endpoint, and that the API is enabled. " + said.message(),
            std::move(details)};
  }
  // 400 stands for many things, which the body tells apart.
  if (is_google_error(error_object(reply.message)) ||
      (http == 400 && said.code() != StatusCode::Unknown)) {
    return said;
  }
  if (http == 400 && details.origin != Origin::Tool) details.origin = Origin::Gateway;
  return {code_from_http(http), said.message(), std::move(details)};
}

/// OK if `reply` holds a result that may be used.
inline Status status_of(const RpcReply& reply, const Asked& asked, Timestamp now) {
  Status said = status_from_message(reply, asked, now);
  if (reply.http.status / 100 != 2) {
    return said.ok() ? read_http_error(reply.http, now) : status_under_http_error(reply, said);
  }
  if (!said.ok()) return said;
  if (reply.result().as<Json::Object>() == nullptr) return bad_reply("has no result.");
  const std::string& type = reply.result()["resultType"].text();
  if (type.empty() || type == "complete") return {};
  return bad_reply("is of type \"" + excerpt(type) + "\", which this client cannot follow up.");
}

}  // namespace devknowledge::detail
