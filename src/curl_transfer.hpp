#pragma once

#include <curl/curl.h>

#include <array>
#include <memory>
#include <string>
#include <utility>

#include "devknowledge/detail/json_value.hpp"
#include "devknowledge/transport.hpp"

namespace devknowledge::detail {

/// One HTTP exchange on a libcurl handle: its options, what it receives, and how it ended.
class CurlTransfer {
 public:
  CurlTransfer(CURL* easy, HttpRequest request, const Connection& connection)
      : easy_(easy), request_(std::move(request)), connection_(connection) {
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_ACCEPT_ENCODING, "gzip");
    set(CURLOPT_USERAGENT, connection.user_agent.c_str());
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_ERRORBUFFER, error_text_.data());
    set(CURLOPT_WRITEFUNCTION, &receive<&CurlTransfer::on_body>);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_HEADERFUNCTION, &receive<&CurlTransfer::on_header>);
    set(CURLOPT_HEADERDATA, this);
    set_route();
    set_message();
  }

  /// The first error in setting the handle up.
  CURLcode setup_error() const { return setup_error_; }

  /// Lets the caller see a body that has grown. It is kept out of libcurl's callbacks, in which a
  /// handle may not be removed.
  void report_progress() {
    if (!std::exchange(grown_, false) || oversize_) return;
    response_.wire_bytes = static_cast<std::size_t>(info<curl_off_t>(CURLINFO_SIZE_DOWNLOAD_T));
    request_.on_progress(response_);
  }
  bool has_progress() const { return grown_; }

  Result<HttpResponse> finish(CURLcode code) {
    if (oversize_) {
      return reply_over_limit("is larger than " + std::to_string(connection_.max_reply_bytes) +
                              " bytes. ClientOptions::max_reply_bytes raises the limit.");
    }
    if (code != CURLE_OK) return failure(code);
    response_.wire_bytes = static_cast<std::size_t>(info<curl_off_t>(CURLINFO_SIZE_DOWNLOAD_T));
    return std::move(response_);
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    if (setup_error_ == CURLE_OK) setup_error_ = curl_easy_setopt(easy_, option, value);
  }

  template <class Value>
  Value info(CURLINFO what) const {
    Value value{};
    curl_easy_getinfo(easy_, what, &value);
    return value;
  }

  void set_route() {
    const bool secure = request_.url.starts_with("https://");
    // Waits to learn whether a connection can multiplex, rather than open a second one.
    if (secure) set(CURLOPT_PIPEWAIT, 1L);
    if (!connection_.ca_file.empty()) {
      set(CURLOPT_CAINFO, connection_.ca_file.c_str());
      // libcurl caches the parsed roots only when no folder of roots is set beside the file.
      curl_easy_setopt(easy_, CURLOPT_CAPATH, nullptr);
    }
    // A proxy could read the credential in a plain request, and is not on our loopback.
    if (request_.bypass_proxy || !secure) {
      set(CURLOPT_PROXY, "");
    } else if (connection_.proxy) {
      set(CURLOPT_PROXY, connection_.proxy->c_str());
    }
  }

  void set_message() {
    if (request_.body) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body->size()));
      set(CURLOPT_POSTFIELDS, request_.body->data());
      request_.headers.emplace_back("expect", "");
    }
    for (const auto& [name, value] : request_.headers) {
      if (has_control(name) || has_control(value)) setup_error_ = CURLE_BAD_FUNCTION_ARGUMENT;
      const std::string line = (name + ": ") += value;
      headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  template <void (CurlTransfer::*Take)(std::string_view)>
  static std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* user) {
    auto& self = *static_cast<CurlTransfer*>(user);
    (self.*Take)({data, size});
    return self.oversize_ ? 0 : size;
  }

  void on_body(std::string_view bytes) {
    oversize_ = (body_bytes_ += bytes.size()) > connection_.max_reply_bytes;
    if (!oversize_) response_.body += bytes;
    grown_ = request_.on_progress != nullptr;
  }

  void on_header(std::string_view line) {
    // Debian 12's libcurl takes headers without end.
    constexpr std::size_t max_header_bytes = std::size_t{1} << 20U;
    oversize_ = (header_bytes_ += line.size()) > max_header_bytes;
    if (line.starts_with("HTTP/")) {
      response_ = {.status = static_cast<int>(info<long>(CURLINFO_RESPONSE_CODE))};
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      response_.headers.emplace_back(lower(line.substr(0, colon)), trim(line.substr(colon + 1)));
    }
  }

  Status failure(CURLcode code) const {
    const bool sent =
        info<long>(CURLINFO_REQUEST_SIZE) > 0 && info<curl_off_t>(CURLINFO_PRETRANSFER_TIME_T) > 0;
    StatusDetails details{.origin = sent ? Origin::Network : Origin::Connection};
    if (const long proxy = info<long>(CURLINFO_HTTP_CONNECTCODE); proxy >= 300) {
      details.origin = Origin::Connection;
      return {proxy >= 500 ? StatusCode::Unavailable : StatusCode::FailedPrecondition,
              "The proxy refused the connection with HTTP " + std::to_string(proxy) +
                  (proxy == 407 ? ". Put its user name and password in the proxy's URL." : "."),
              details};
    }
    // libcurl quotes a proxy's URL that it cannot read, password and all.
    const bool usable = error_text_[0] != '\0' && !contains(error_text_.data(), "@");
    std::string message = "The request to " + request_.url.substr(0, request_.url.find('/', 8)) +
                          " failed: " + (usable ? error_text_.data() : curl_easy_strerror(code));
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
      message += ". The CA file was " +
                 (connection_.ca_file.empty() ? "libcurl's own" : connection_.ca_file) +
                 "; ClientOptions::ca_file or SSL_CERT_FILE names another";
    }
    return {code_from_curl(code), message + '.', details};
  }

  CURL* easy_;
  HttpRequest request_;
  const Connection& connection_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  CURLcode setup_error_ = CURLE_OK;
  HttpResponse response_;
  std::size_t header_bytes_ = 0;
  std::size_t body_bytes_ = 0;
  bool oversize_ = false;
  bool grown_ = false;
};

}  // namespace devknowledge::detail
