#include <arpa/inet.h>
#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "devknowledge/detail/http.hpp"
#include "devknowledge/names.hpp"

namespace devknowledge::detail {
namespace {

std::string adopt(char* text) {
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text != nullptr ? text : "";
}

bool is_loopback(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) == 1) return ntohl(address.s_addr) >> 24U == 127;
  return host == "localhost" || host == "[::1]";
}

}  // namespace

std::string url_escape(std::string_view text) {
  // A length of 0 would make libcurl call strlen.
  if (text.empty()) return {};
  return adopt(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())));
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
    return text != nullptr ? prefix + adopt(text) : "";
  };
  const std::string scheme = part(CURLUPART_SCHEME);
  const std::string host = lower(part(CURLUPART_HOST));
  if (!part(CURLUPART_USER, "@").empty()) return invalid(what + " cannot hold a user or password.");
  // libcurl has decoded the host, and would decode it again when it reads the origin.
  if (contains(host, "%")) return invalid(what + " cannot hold a percent sign in its host.");
  if (scheme != "https" && !(scheme == "http" && is_loopback(host))) {
    return invalid(what + " must start with https://; plain http:// is only for loopback.");
  }
  return SafeUrl{scheme + "://" + host + part(CURLUPART_PORT, ":"),
                 part(CURLUPART_PATH) + part(CURLUPART_QUERY, "?") + part(CURLUPART_FRAGMENT, "#")};
}

}  // namespace devknowledge::detail
