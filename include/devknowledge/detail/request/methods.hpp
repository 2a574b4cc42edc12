#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <variant>

#include "devknowledge/detail/cache/key.hpp"
#include "devknowledge/detail/json/json_value.hpp"
#include "devknowledge/query.hpp"
#include "devknowledge/quota.hpp"

// All that differs between the methods, above the transport.
namespace devknowledge::detail {

inline QuotaGroup quota_group(const Query& query) {
  const auto* tool = std::get_if<ToolQuery>(&query);
  const std::string_view tool_name = tool != nullptr ? std::string_view(tool->name) : "";
  if (std::holds_alternative<DocumentsQuery>(query) || tool_name == "get_documents")
    return QuotaGroup::Documents;
  if (std::holds_alternative<SearchQuery>(query) || tool_name == "search_documents")
    return QuotaGroup::Search;
  if (std::holds_alternative<AnswerQuery>(query) || tool_name == "answer_query")
    return QuotaGroup::Answers;
  return QuotaGroup::None;
}

/// Whether `reply` is of the type that `query` asks for.
inline bool is_reply_to(const Query& query, const Reply& reply) {
  if (std::holds_alternative<DocumentsQuery>(query))
    return std::holds_alternative<std::vector<Document>>(reply);
  if (std::holds_alternative<SearchQuery>(query)) return std::holds_alternative<SearchPage>(reply);
  if (std::holds_alternative<AnswerQuery>(query)) return std::holds_alternative<Answer>(reply);
  if (std::holds_alternative<ToolQuery>(query)) return std::holds_alternative<ToolResult>(reply);
  return std::holds_alternative<std::vector<Tool>>(reply);
}

/// Whether running it twice does harm: an answer spends daily quota, and a strange tool may act.
inline bool is_costly(const Query& query) {
  const QuotaGroup group = quota_group(query);
  return group == QuotaGroup::Answers ||
         (group == QuotaGroup::None && std::holds_alternative<ToolQuery>(query));
}

/// Google's front end takes about 16 KB. One name is at most 6 KB, so the first always fits.
inline constexpr std::size_t max_url_bytes = 15'000;

/// At most, as one of the names of a batch.
inline std::size_t bytes_in_url(const std::string& name) {
  std::size_t bytes = sizeof("&names");
  for (const char c : name) bytes += is_alnum(c) || c == '-' || c == '.' ? 1U : 3U;
  return bytes;
}

/// Refuses a success that is not a reply to `query`, or that is empty where it cannot be.
inline Status check_reply(const Query& query, const Reply& reply) {
  if (!is_reply_to(query, reply)) return bad_reply("is of the wrong kind.");
  const auto* answer = std::get_if<Answer>(&reply);
  if (answer != nullptr && Shape::of(query).fields == 0 && *answer == Answer()) {
    return bad_reply("holds no answer. Search for the question instead.");
  }
  return {};
}

}  // namespace devknowledge::detail
