#include "links.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <memory>

#include "devknowledge/markdown.hpp"
#include "devknowledge/names.hpp"

namespace devknowledge::mirror {
namespace {

// Empty if `link` is no URL.
std::string resolve(const std::string& base, const std::string& link) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  char* text = nullptr;
  if (curl_url_set(url.get(), CURLUPART_URL, base.c_str(), 0) != CURLUE_OK ||
      curl_url_set(url.get(), CURLUPART_URL, link.c_str(), 0) != CURLUE_OK ||
      curl_url_get(url.get(), CURLUPART_URL, &text, 0) != CURLUE_OK) {
    return {};
  }
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

// The service has also given URIs without a scheme.
std::string url_of(const std::string& name, const std::string& uri) {
  if (uri.empty()) return document_url(name);
  return uri.find("://") == uri.npos ? "https://" + uri : uri;
}

bool is_download(const std::string& name) {
  constexpr std::array endings{".gif", ".gz",  ".jpeg", ".jpg",  ".mp4",
                               ".pdf", ".png", ".svg",  ".webp", ".zip"};
  return std::any_of(endings.begin(), endings.end(),
                     [&name](const char* ending) { return name.ends_with(ending); });
}

}  // namespace

bool is_within(const std::string& name, const std::vector<std::string>& prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(), [&name](const std::string& prefix) {
    return name.starts_with(prefix) &&
           (name.size() == prefix.size() || prefix.ends_with('/') || name[prefix.size()] == '/');
  });
}

std::vector<std::string> linked_names(const std::string& name, const std::string& uri,
                                      const std::string& markdown) {
  const std::string base = url_of(name, uri);
  std::vector<std::string> names;
  for (std::string& link : markdown::links(markdown)) {
    link.resize(std::min(link.find_first_of("?#"), link.size()));
    // Such as "mailto:", which libcurl would take for a path.
    const bool has_scheme = link.find(':') < link.find('/');
    if (link.empty() || (has_scheme && link.find("://") == link.npos)) continue;
    Result<std::string> target = document_name(has_scheme ? link : resolve(base, link));
    if (target && !is_download(*target)) names.push_back(std::move(*target));
  }
  return names;
}

}  // namespace devknowledge::mirror
