#pragma once

#include <curl/curl.h>

#include <map>
#include <memory>
#include <sstream>
#include <string>

#include "devknowledge/names.hpp"
#include "devknowledge/utf8.hpp"

namespace devknowledge::detail {

struct RedisUrl {
  bool tls = false;
  std::string address{};  ///< "host:port", or the path of a Unix socket.
  std::string user{};
  std::string password{};
  std::int64_t database = 0;
  std::string ca_file{};
  std::string client_certificate_file{};

  bool is_socket() const { return address.starts_with('/'); }
};

/// The NAME=VALUE pairs of a URL's query. Each is taken once, so that what is left is unknown.
class RedisParameters {
 public:
  explicit RedisParameters(const std::string& query) {
    std::istringstream pairs(query);
    for (std::string pair; std::getline(pairs, pair, '&');) {
      const std::size_t equals = pair.find('=');
      const std::string value = equals == pair.npos ? "" : percent_decoded(pair.substr(equals + 1));
      values_.emplace(pair.substr(0, equals), value);
    }
  }

  /// Empty if there is no such pair. A pair without a usable value is not taken.
  std::string take(const std::string& name) {
    const auto found = values_.find(name);
    if (found == values_.end() || found->second.empty() || has_control(found->second)) return {};
    return std::move(values_.extract(found).mapped());
  }

  bool all_taken() const { return values_.empty(); }

 private:
  std::multimap<std::string, std::string> values_;
};

/// A URL of any scheme, as libcurl splits it.
class RedisUrlParts {
 public:
  explicit RedisUrlParts(const std::string& text)
      : valid_(!has_control(text) && curl_url_set(url_.get(), CURLUPART_URL, text.c_str(),
                                                  CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK) {}

  /// Empty if the URL has no such part.
  std::string get(CURLUPart which, unsigned flags = 0) {
    char* value = nullptr;
    if (curl_url_get(url_.get(), which, &value, flags) == CURLUE_URLDECODE) valid_ = false;
    const std::unique_ptr<char, decltype(&curl_free)> owner(value, curl_free);
    return value != nullptr ? value : "";
  }

  /// Whether the URL, and each part so far, could be read.
  bool valid() const { return valid_; }

 private:
  std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url_{curl_url(), curl_url_cleanup};
  bool valid_;
};

/// The error does not repeat the URL, any part of which may be a misplaced password.
inline Result<RedisUrl> parse_redis_url(std::string_view text) {
  const Status bad = invalid(
      "A Redis URL is redis://[[user]:password@]host[:port][/database], the same with rediss:// "
      "for TLS, or unix://[[user]:password@]/path[?db=database]. Percent-encode any @, /, ?, # or "
      "% in the password. Only rediss:// takes ?ca_file=PATH and &client_certificate_file=PATH.");
  std::string whole(trim(text));
  const bool socket = lower(whole).starts_with("unix://");
  // libcurl needs a host, and a socket has none.
  const std::size_t path_start = whole.find('/', std::string_view("unix://").size());
  if (socket && path_start != std::string::npos) whole.insert(path_start, "socket");

  RedisUrlParts url(whole);
  const std::string scheme = url.get(CURLUPART_SCHEME);
  const std::string host = url.get(CURLUPART_HOST);
  const std::string port = url.get(CURLUPART_PORT);
  const std::string path = url.get(CURLUPART_PATH, CURLU_URLDECODE);
  RedisParameters parameters(url.get(CURLUPART_QUERY));
  RedisUrl result{.tls = scheme == "rediss" || scheme == "valkeys",
                  .address = socket ? path : host + ':' + (port.empty() ? "6379" : port),
                  .user = url.get(CURLUPART_USER, CURLU_URLDECODE),
                  .password = url.get(CURLUPART_PASSWORD, CURLU_URLDECODE)};
  // As for redis-cli, a lone word before the @ is a password.
  if (result.password.empty() && !contains(whole, ":@")) result.user.swap(result.password);

  const bool known = socket ? host == "socket" && port.empty() && path.size() > 1
                            : result.tls || scheme == "redis" || scheme == "valkey";
  const bool in_path = !socket && path.size() > 1;
  const std::string number = in_path ? path.substr(1) : parameters.take("db");
  const auto database = parse_integer(number.empty() ? "0" : number);
  if (result.tls) {
    result.ca_file = parameters.take("ca_file");
    result.client_certificate_file = parameters.take("client_certificate_file");
  }
  if (!url.valid() || !known || contains(whole, "#") || !parameters.all_taken() ||
      database.value_or(-1) < 0) {
    return bad;
  }
  result.database = *database;
  return result;
}

}  // namespace devknowledge::detail
