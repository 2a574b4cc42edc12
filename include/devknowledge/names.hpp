#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "devknowledge/detail/base/text.hpp"
#include "devknowledge/result.hpp"

namespace devknowledge {
namespace detail {

/// The service's limit on a name, a search query and a filter.
inline constexpr std::size_t max_characters = 500;

/// Refuses text that the service would refuse. `what` names it in the message.
inline Status check_text(std::string_view what, std::string_view text,
                         std::size_t limit = max_characters) {
  const auto refuse = [what](const std::string& problem) {
    return invalid("The " + std::string(what) + problem);
  };
  if (trim(text).empty()) return refuse(" is empty.");
  // No character is longer than four bytes, so a huge text is refused unread.
  const std::optional<std::size_t> count =
      text.size() > 4 * limit ? text.size() : count_characters(text);
  if (!count) return refuse(" is not valid UTF-8.");
  if (*count > limit) return refuse(" is longer than " + std::to_string(limit) + " characters.");
  return {};
}

/// Decodes the escapes of letters, digits and `-._~`, and writes all others in capitals.
inline std::string with_normal_escapes(std::string_view text) {
  return replace_escapes(text, [](unsigned char byte) -> std::string {
    const auto c = static_cast<char>(byte);
    if (is_alnum(c) || contains("-._~", {&c, 1})) return {c};
    return {'%', "0123456789ABCDEF"[byte / 16], "0123456789ABCDEF"[byte % 16]};
  });
}

/// Resolves "." and ".." in a path that is empty or starts with a slash.
inline std::string without_dot_segments(std::string_view path) {
  std::string result;
  while (!path.empty()) {
    const std::string_view segment = path.substr(0, path.find('/', 1));
    path.remove_prefix(segment.size());
    if (segment == "/..") {
      if (!result.empty()) result.resize(result.rfind('/'));
    } else if (segment != "/.") {
      result += segment;
    }
  }
  return result;
}

/// The host and path of a URL, in normal form and without what a browser or a Markdown link adds.
inline Result<std::string> page_address(std::string_view url) {
  url = url.substr(0, url.find_first_of("?#"));
  std::string scheme;
  const std::size_t slash = url.find('/');
  if (slash != std::string_view::npos && slash > 0 && url.substr(slash - 1, 3) == "://") {
    scheme = lower(url.substr(0, slash - 1));
    if (scheme != "https" && scheme != "http") {
      return invalid("A document's URL starts with https://, not " + excerpt(scheme, 20) + "://.");
    }
    url.remove_prefix(slash + 2);
  }
  std::string_view host = url.substr(0, url.find('/'));
  std::string path = with_normal_escapes(url.substr(host.size()));
  if (contains(host, "@")) return invalid("A document's URL cannot hold a user name or password.");
  for (const std::string_view usual_port : {scheme == "http" ? ":80" : ":443", ":"}) {
    if (host.ends_with(usual_port)) host.remove_suffix(usual_port.size());
  }
  if (host.empty() || contains(host, " ") || has_control(host)) {
    return invalid('"' + excerpt(url) + "\" is not a document name or URL: it has no host.");
  }
  // A bare host/path is a name without its prefix, so its segments stay.
  if (!scheme.empty() && contains(path, "/.")) path = without_dot_segments(path);
  path.resize(path.find_last_not_of('/') + 1);
  for (const std::string_view suffix : {".md.txt", ".md"}) {
    if (!path.ends_with(suffix)) continue;
    path.resize(path.size() - suffix.size());
    break;
  }
  return lower(with_normal_escapes(host)) + path;
}

}  // namespace detail

/// The URL of the page with this resource name.
inline std::string document_url(std::string_view name) {
  return std::string("https://").append(name.substr(name.find('/') + 1));
}

/// For a resource name that ends in a slash or in an index file such as "/index.html", the name of
/// that folder's page. It is the one to try when the first is missing.
inline std::optional<std::string> folder_page_name(std::string_view name) {
  for (const std::string_view ending : {"/", "/index", "/index.htm", "/index.html"}) {
    if (!name.ends_with(ending)) continue;
    name.remove_suffix(ending.size());
    if (name.find('/') == name.npos) break;
    return std::string(name);
  }
  return std::nullopt;
}

/// The resource name for a name, a URL or a bare host/path. Every call of the client does this.
///
/// Outer white space is dropped. Text that starts with "documents/" is then taken as it is. From a
/// URL go the scheme, query, fragment, trailing slashes and a final ".md" or ".md.txt". Spellings
/// that RFC 3986 makes equal give one name; the path keeps its case. Empty text, bad UTF-8, control
/// characters and a name of over 500 characters are INVALID_ARGUMENT.
inline Result<std::string> document_name(std::string_view name_or_url) {
  constexpr std::string_view prefix = "documents/";
  const std::string_view address = detail::trim(name_or_url);
  if (address.empty() || address == prefix) return detail::invalid("The document name is empty.");
  std::string name;
  if (address.starts_with(prefix)) {
    name = address;
  } else {
    const Result<std::string> from_url = detail::page_address(address);
    if (!from_url) return from_url.status();
    name = std::string(prefix).append(detail::trim(*from_url));
  }
  if (Status status = detail::check_text("document name", name); !status.ok()) return status;
  if (detail::has_control(name)) {
    return detail::invalid("The document name holds a control character: " + detail::excerpt(name));
  }
  return name;
}

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
