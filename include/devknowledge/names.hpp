#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "devknowledge/detail/text.hpp"
#include "devknowledge/result.hpp"

namespace devknowledge {
namespace detail {

/// The service's limit on a name, a search query and a filter.
inline constexpr std::size_t max_characters = 500;

inline Status invalid(std::string message) {
  return {StatusCode::InvalidArgument, std::move(message)};
}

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

/// The host and path of a URL, without what a browser or a Markdown link adds.
inline Result<std::string_view> page_address(std::string_view url) {
  url = url.substr(0, url.find_first_of("?#"));
  const std::size_t slash = url.find('/');
  if (slash != std::string_view::npos && slash > 0 && url.substr(slash - 1, 3) == "://") {
    const std::string scheme = lower(url.substr(0, slash - 1));
    if (scheme != "https" && scheme != "http") {
      return invalid("A document's URL starts with https://, not " + excerpt(scheme, 20) + "://.");
    }
    url.remove_prefix(slash + 2);
  }
  const std::string_view host = url.substr(0, url.find('/'));
  if (contains(host, "@")) return invalid("A document's URL cannot hold a user name or password.");
  if (host.empty() || contains(host, " ") || has_control(host)) {
    return invalid('"' + excerpt(url) + "\" is not a document name or URL: it has no host.");
  }
  url = url.substr(0, url.find_last_not_of('/') + 1);
  for (const std::string_view suffix : {".md.txt", ".md"}) {
    if (url.size() > host.size() && url.ends_with(suffix)) {
      return url.substr(0, url.size() - suffix.size());
    }
  }
  return url;
}

}  // namespace detail

/// The resource name for a name, a URL or a bare host/path. Every call of the client does this.
///
/// Outer white space is dropped. Text that starts with "documents/" is then taken as it is. From a
/// URL go the scheme, query, fragment, trailing slashes and a final ".md" or ".md.txt"; hosts, case
/// and percent signs stay. Empty text, bad UTF-8, control characters and a name of over 500
/// characters are INVALID_ARGUMENT.
inline Result<std::string> document_name(std::string_view name_or_url) {
  constexpr std::string_view prefix = "documents/";
  std::string_view address = detail::trim(name_or_url);
  if (address.empty() || address == prefix) return detail::invalid("The document name is empty.");
  if (address.starts_with(prefix)) {
    address.remove_prefix(prefix.size());
  } else {
    const Result<std::string_view> from_url = detail::page_address(address);
    if (!from_url) return from_url.status();
    address = detail::trim(*from_url);
  }
  std::string name;
  name.reserve(prefix.size() + address.size());
  name.append(prefix).append(address);
  if (Status status = detail::check_text("document name", name); !status.ok()) return status;
  if (detail::has_control(name)) {
    return detail::invalid("The document name holds a control character: " + detail::excerpt(name));
  }
  return name;
}

}  // namespace devknowledge
