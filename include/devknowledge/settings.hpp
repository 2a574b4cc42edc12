#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "devknowledge/detail/base/text.hpp"
#include "devknowledge/status.hpp"
#include "devknowledge/utf8.hpp"

// How the library reads a setting, and what it says of one. People paste secrets into the wrong
// setting, so a program with settings of its own may want the same care.
namespace devknowledge {

/// The library's text is UTF-8 on every system, its paths included. These two convert.
/// @{
inline std::filesystem::path to_path(std::string_view text) {
#ifdef _WIN32
  const std::string valid = as_utf8(std::string(text));
  return std::u8string(valid.begin(), valid.end());
#else
  return text;
#endif
}
inline std::string to_text(const std::filesystem::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}
/// @}

namespace detail {

inline std::string raw_variable(const char* name) {
#ifdef _WIN32
  const wchar_t* value = _wgetenv(to_path(name).c_str());
  const std::u8string text = std::filesystem::path(value != nullptr ? value : L"").u8string();
  return {text.begin(), text.end()};
#else
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
#endif
}

}  // namespace detail

/// An environment variable as a shell would have set it; empty if it is not set. An env file keeps
/// what a shell removes, so outer white space, quotes and a final ` # comment` are dropped, and a
/// leading `~/` or `$HOME/` is expanded.
inline std::string read_variable(const char* name) {
  const std::string raw = detail::raw_variable(name);
  std::string_view value = detail::trim(raw);
  const bool quoted = value.starts_with('"') || value.starts_with('\'');
  const std::size_t closing = quoted ? value.find(value.front(), 1) : 0;
  value = detail::trim(value.substr(0, value.find(" #", closing)));
  if (quoted && closing + 1 == value.size()) value = detail::trim(value.substr(1, closing - 1));

  const std::string home = detail::raw_variable("HOME");
  for (const std::string_view short_form : {"~/", "$HOME/", "${HOME}/"}) {
    if (!home.empty() && value.starts_with(short_form)) {
      return (home + '/').append(value.substr(short_form.size()));
    }
  }
  return std::string(value);
}

/// Whether `text` begins as one of Google's credentials does: an API key, a token, a client secret,
/// a PEM block, or a JSON file as it is or in Base64.
inline bool looks_like_secret(std::string_view text) {
  text = detail::trim(text);
  text.remove_prefix(text.starts_with('"') || text.starts_with('\'') ? 1 : 0);
  for (const std::string_view start :
       {"AIza", "AQ.", "ya29.", "1//", "GOCSPX-", "-----BEGIN", "{", "eyJ", "ewo", "ew0K"}) {
    if (text.starts_with(start) && text.size() >= 16) return true;
  }
  return false;
}

/// INVALID_ARGUMENT if `value` looks like a secret. It might otherwise be printed, stored or looked
/// up as a host. `expected` says what the setting takes, such as "a path".
inline Status refuse_secret(std::string_view setting, std::string_view value,
                            std::string_view expected) {
  if (!looks_like_secret(value)) return {};
  return {StatusCode::InvalidArgument, std::string(setting) + " takes " + std::string(expected) +
                                           ", but holds what looks like a credential itself."};
}

/// Whether `text` still holds what a shell, an MCP host, a template or a person was meant to
/// replace. That is `${NAME}` or `{{NAME}}` anywhere, or at the start `$NAME`, `$(command)`,
/// `%NAME%`,
/// `{env:NAME}`, `<name>` or `YOUR_NAME`.
inline bool holds_placeholder(std::string_view text) {
  text = detail::trim(text);
  const auto encloses = [text](std::string_view opening, char closing) {
    const std::size_t start = text.find(opening);
    return start != text.npos && text.find(closing, start + opening.size()) != text.npos;
  };
  if (encloses("${", '}') || encloses("{{", '}')) return true;
  if (text.starts_with('%')) return encloses("%", '%');
  if (text.starts_with('<')) return encloses("<", '>');
  return text.starts_with('$') || text.starts_with("{env:") || text.starts_with("YOUR_") ||
         text.starts_with("YOUR-");
}

/// INVALID_ARGUMENT if `value` holds a placeholder. The message does not show the value.
inline Status refuse_placeholder(std::string_view setting, std::string_view value) {
  if (!holds_placeholder(value)) return {};
  return {StatusCode::InvalidArgument,
          std::string(setting) +
              " holds a placeholder, such as ${NAME}, that nothing has replaced. Give the value "
              "itself, or define that name for the program that starts this one."};
}

/// A path for a message. Text that leads to no file or folder may be any secret, so it is replaced.
inline std::string shown_path(const std::string& path) {
  const std::filesystem::path folder = to_path(path).parent_path();
  std::error_code ignored;
  const bool real = std::filesystem::exists(to_path(path), ignored) ||
                    (folder.has_relative_path() && std::filesystem::is_directory(folder, ignored));
  return real ? detail::excerpt(path, 400) : "[not shown, as it could be a secret]";
}

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
