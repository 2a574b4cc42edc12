#pragma once

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <memory>
#include <string>
#include <utility>

#include "devknowledge/detail/http/curl_setup.hpp"
#include "devknowledge/detail/json/json_value.hpp"
#include "devknowledge/detail/platform/process.hpp"
#include "devknowledge/detail/platform/sockets.hpp"
#include "devknowledge/transport.hpp"

namespace devknowledge::detail {

/// One HTTP exchange on a libcurl handle: its options, what it receives, and how it ended.
class CurlTransfer {
 public:
  /// Which connections may be reused.
  struct Reuse {
    bool none;
    std::chrono::seconds max_age;  ///< Of an idle one. Zero sets no limit.
  };

  CurlTransfer(CURL* easy, HttpRequest request, const Connection& connection, Reuse reuse)
      : easy_(easy), request_(std::move(request)), connection_(connection) {
    set_url();
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_SOCKOPTFUNCTION, &on_socket);
    set(CURLOPT_FRESH_CONNECT, reuse.none ? 1L : 0L);
    set(CURLOPT_MAXLIFETIME_CONN, static_cast<long>(reuse.max_age.count()));
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    // Or cancelling during a name lookup would hold up the whole loop until the lookup ends.
    curl_easy_setopt(easy_, CURLOPT_QUICK_EXIT, 1L);
#endif
    set(CURLOPT_ACCEPT_ENCODING, "gzip");
    set(CURLOPT_USERAGENT, connection.user_agent.c_str());
    set(CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    set(CURLOPT_ERRORBUFFER, error_text_.data());
    set(CURLOPT_PREREQFUNCTION, &before_sending);
    set(CURLOPT_PREREQDATA, this);
    set(CURLOPT_WRITEFUNCTION, &receive<&CurlTransfer::on_body>);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_HEADERFUNCTION, &receive<&CurlTransfer::on_header>);
    set(CURLOPT_HEADERDATA, this);
    set_route();
    set_message();
  }

  /// For a new transfer in place of this one.
  HttpRequest take_request() { return std::move(request_); }

  /// The first error in setting the handle up.
  CURLcode setup_error() const { return setup_error_; }

  /// Lets the caller see a body that has grown. It is kept out of libcurl's callbacks, in which a
  /// handle may not be removed.
  void report_progress() {
    if (!std::exchange(grown_, false) || oversize()) return;
    response_.wire_bytes = static_cast<std::size_t>(info<curl_off_t>(CURLINFO_SIZE_DOWNLOAD_T));
    request_.on_progress(response_);
  }
  bool has_progress() const { return grown_; }

  /// Whether the request went out and nothing at all came back.
  bool unanswered() const { return sent_ && head_bytes_ == 0; }

  Result<HttpResponse> finish(CURLcode code) {
    if (head_bytes_ > max_head_bytes) return reply_over_limit("has more than 256 KiB of headers.");
    if (oversize()) {
      return reply_too_large("is larger than " + std::to_string(connection_.max_reply_bytes) +
                             " bytes.");
    }
    // before_sending() aborts a POST that libcurl would repeat. And if the connection closes inside
    // the headers, libcurl reports a success.
    if (code == CURLE_ABORTED_BY_CALLBACK || (code == CURLE_OK && !head_ended_)) {
      return failure(CURLE_GOT_NOTHING, "the connection closed before the reply");
    }
    if (code != CURLE_OK) return failure(code, error_text_.data());
    response_.wire_bytes = static_cast<std::size_t>(info<curl_off_t>(CURLINFO_SIZE_DOWNLOAD_T));
    return std::move(response_);
  }

 private:
  // Older versions of libcurl take headers without end. Newer ones stop at 300 KiB, with an error
  // that would be retried.
  static constexpr std::size_t max_head_bytes = std::size_t{256} << 10U;

  bool oversize() const {
    return head_bytes_ > max_head_bytes || body_bytes_ > connection_.max_reply_bytes;
  }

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

  // The URL up to its path.
  std::string origin() const {
    const std::size_t host = request_.url.find("://") + 3;
    return request_.url.substr(0, request_.url.find_first_of("/?#", host));
  }

  // libcurl prints a URL again and again, a byte at a time, which is slow for a batch's names. A
  // target is only copied. It is not checked either, so it must hold nothing to refuse or escape.
  void set_url() {
    const std::string server = origin();
    const std::string_view target = std::string_view(request_.url).substr(server.size());
    const auto is_plain = [](char c) { return c > ' ' && c <= '~' && c != '#'; };
    if (target.starts_with('/') && std::all_of(target.begin(), target.end(), is_plain)) {
      set(CURLOPT_URL, server.c_str());
      set(CURLOPT_REQUEST_TARGET, target.data());
    } else {
      set(CURLOPT_URL, request_.url.c_str());
    }
  }

  void set_route() {
    const bool secure = request_.url.starts_with("https://");
    // Waits to learn whether a connection can multiplex, rather than open a second one.
    if (secure) set(CURLOPT_PIPEWAIT, 1L);
    if (setup_error_ == CURLE_OK)
      setup_error_ =
          trust_roots(easy_, connection_.ca_file, connection_.ca_folder, connection_.ca_pem);
    // The proxy says how it wants its password. Basic, libcurl's default, would send it in the
    // clear.
    set(CURLOPT_PROXYAUTH, CURLAUTH_ANY);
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
      headers_.reset(curl_slist_append(nullptr, "expect:"));
    }
    for (const auto& [name, value] : request_.headers) {
      if (has_control(name) || has_control(value)) setup_error_ = CURLE_BAD_FUNCTION_ARGUMENT;
      const std::string line = std::string(name).append(": ").append(value);
      headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  static int on_socket(void* /*user*/, curl_socket_t socket, curlsocktype /*purpose*/) {
    keep_from_child_processes(static_cast<SocketHandle>(socket));
    // When a route drops every packet, retries would share the dead connection for 15 minutes.
    limit_unacknowledged_time(static_cast<SocketHandle>(socket), std::chrono::seconds(20));
    return CURL_SOCKOPT_OK;
  }

  // When a reused connection closes without a reply, libcurl sends the request again by itself.
  // A POST may have run and spent daily quota, so that choice is left to the retry policy.
  static int before_sending(void* user, char* /*ip*/, char* /*our_ip*/, int /*port*/,
                            int /*our_port*/) {
    auto& self = *static_cast<CurlTransfer*>(user);
    // Nothing was written if the connection turned out to be dead already.
    const bool written = self.sent_ && self.info<long>(CURLINFO_REQUEST_SIZE) > 0;
    self.sent_ = true;
    return written && self.request_.body ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
  }

  template <void (CurlTransfer::*Take)(std::string_view)>
  static std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* user) {
    auto& self = *static_cast<CurlTransfer*>(user);
    (self.*Take)({data, size});
    return self.oversize() ? 0 : size;
  }

  void on_body(std::string_view bytes) {
    body_bytes_ += bytes.size();
    if (oversize()) return;
    if (response_.body.size() + bytes.size() > response_.body.capacity()) make_room();
    response_.body += bytes;
    grown_ = request_.on_progress != nullptr;
  }

  // To double a large body copies it into fresh pages, while room that is never used costs nothing.
  void make_room() {
    constexpr std::size_t large = std::size_t{2} << 20U;
    std::string& body = response_.body;
    if (body.size() < large) return;
    std::string roomy;
    roomy.reserve((std::min)(body.size() * 16, connection_.max_reply_bytes));
    prefer_large_pages(roomy.data(), roomy.capacity());
    roomy += body;
    body = std::move(roomy);
  }

  // It also sees interim replies, such as 103, and trailers.
  void on_header(std::string_view line) {
    head_bytes_ += line.size();
    if (head_ended_) return;
    if (trim(line).empty()) {
      head_ended_ = response_.status >= 200;
    } else if (line.starts_with("HTTP/")) {
      const auto status = parse_integer(trim(line.substr(line.find(' ') + 1)).substr(0, 3));
      response_ = {.status = static_cast<int>(status.value_or(0))};
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      response_.headers.emplace_back(lower(line.substr(0, colon)), trim(line.substr(colon + 1)));
    }
  }

  Status failure(CURLcode code, const char* words) const {
    const StatusDetails details{.origin = sent_ ? Origin::Network : Origin::Connection};
    if (const long proxy = info<long>(CURLINFO_HTTP_CONNECTCODE); proxy >= 300) {
      return {proxy >= 500 ? StatusCode::Unavailable : StatusCode::FailedPrecondition,
              "The proxy refused the connection with HTTP " + std::to_string(proxy) +
                  (proxy == 407 ? ". Put its user name and password in the proxy's URL." : "."),
              details};
    }
    const std::string message =
        "The request to " + origin() + " failed: " + as_sentence(curl_error_text(code, words));
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
      return with_code_advice(
          {code_from_curl(code), message + ' ' + roots_advice(connection_.ca_file), details},
          "ClientOptions::ca_file outranks both.");
    }
    if (code == CURLE_COULDNT_RESOLVE_PROXY) {
      return {code_from_curl(code),
              message + " Check the proxy's URL, as in https_proxy. It takes no quotes.", details};
    }
    const bool passing = code == CURLE_PROXY && socks_failure_may_pass();
    return {passing ? StatusCode::Unavailable : code_from_curl(code), message, details};
  }

  // A SOCKS proxy reports its own trouble in reaching the server under the same code as a refusal.
  bool socks_failure_may_pass() const {
    const auto why = static_cast<CURLproxycode>(info<long>(CURLINFO_PROXY_ERROR));
    for (const CURLproxycode passing :
         {CURLPX_CLOSED, CURLPX_RECV_ADDRESS, CURLPX_RECV_AUTH, CURLPX_RECV_CONNECT,
          CURLPX_RECV_REQACK, CURLPX_REPLY_CONNECTION_REFUSED, CURLPX_REPLY_GENERAL_SERVER_FAILURE,
          CURLPX_REPLY_HOST_UNREACHABLE, CURLPX_REPLY_NETWORK_UNREACHABLE, CURLPX_REPLY_TTL_EXPIRED,
          CURLPX_REQUEST_FAILED, CURLPX_RESOLVE_HOST, CURLPX_SEND_AUTH, CURLPX_SEND_CONNECT,
          CURLPX_SEND_REQUEST}) {
      if (why == passing) return true;
    }
    return false;
  }

  CURL* easy_;
  HttpRequest request_;
  const Connection& connection_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  CURLcode setup_error_ = CURLE_OK;
  HttpResponse response_;
  std::size_t head_bytes_ = 0;
  std::size_t body_bytes_ = 0;
  bool sent_ = false;
  bool head_ended_ = false;
  bool grown_ = false;
};

}  // namespace devknowledge::detail
