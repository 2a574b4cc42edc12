#pragma once

// Under the name that the core uses, so that the linker cannot swap in a program's own version.
#define nlohmann devknowledge_nlohmann
#include <nlohmann/json.hpp>
#undef nlohmann

#include <string>
#include <string_view>

namespace devknowledge::mcp_server {

using Json = devknowledge_nlohmann::json;

/// Null if `object` is no object or lacks the member.
inline const Json& member(const Json& object, std::string_view name) {
  static const Json null;
  const auto found = object.find(std::string(name));
  return found == object.end() ? null : *found;
}

/// Empty if `value` is no string.
inline std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : std::string();
}

inline std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// The client's text for an error message, cut short.
inline std::string shown(const std::string& text) { return dump(text.substr(0, 80)); }

}  // namespace devknowledge::mcp_server
