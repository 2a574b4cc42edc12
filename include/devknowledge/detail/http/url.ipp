#pragma once

#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "devknowledge/detail/http/url.hpp"
#include "devknowledge/names.hpp"

namespace devknowledge::detail {

std::string take_curl_text(char* text) {
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text != nullptr ? text : "";
}

// libcurl has written any form of an IPv4 address as four decimal numbers.
bool is_loopback(std::string_view host) {
  if (!host.starts_with("127.")) return host == "localhost" || host == "[::1]";
  int numbers = 0;
  for (std::size_t start = 0; start <= host.size(); ++numbers) {
    const std::string_view part = host.substr(start, host.find('.', start) - start);
    const std::int64_t number = parse_integer(part).value_or(-1);
    if (number < 0 || number > 255 || std::to_string(number) != part) return false;
    start += part.size() + 1;
  }
  return numbers == 4;
}

std::string url_escape(std::string_view text) {
  // A length of 0 would make libcurl call strlen.
  if (text.empty()) return {};
  return take_curl_text(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())));
}

std::optional<Timestamp> parse_http_date(const std::string& text) {
  const std::time_t seconds = text.empty() ? -1 : curl_getdate(text.c_str(), nullptr);
  if (seconds < 0) return std::nullopt;
  return Timestamp(saturate(std::chrono::seconds(seconds)));
}

Result<SafeUrl> parse_safe_url(const std::string& url, const std::string& what) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (has_control(url) || curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) {
    return invalid(what + " is not a URL of the form https://host:port.");
  }
  const auto part = [&parsed](CURLUPart which, const char* prefix = "") {
    char* text = nullptr;
    curl_url_get(parsed.get(), which, &text, 0);
    return text != nullptr ? prefix + take_curl_text(text) : "";
  };
  const std::string scheme = part(CURLUPART_SCHEME);
  const std::string host = lower(part(CURLUPART_HOST));
  if (!part(CURLUPART_USER, "@").empty()) return invalid(what + " cannot hold a user or password.");
  if (scheme != "https" && !(scheme == "http" && is_loopback(host))) {
    return invalid(what + " must start with https://; plain http:// is only for loopback.");
  }
  SafeUrl safe{scheme + "://" + host + part(CURLUPART_PORT, ":"),
               part(CURLUPART_PATH) + part(CURLUPART_QUERY, "?") + part(CURLUPART_FRAGMENT, "#")};
  // libcurl has decoded the host, and may take the result for another when it reads the origin.
  const bool means_the_same =
      !contains(host, "%") &&
      curl_url_set(parsed.get(), CURLUPART_URL, safe.origin.c_str(), 0) == CURLUE_OK &&
      lower(part(CURLUPART_HOST)) == host;
  if (!means_the_same) return invalid(what + " cannot hold a percent sign in its host.");
  return safe;
}

}  // namespace devknowledge::detail
