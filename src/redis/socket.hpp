#pragma once

#include <curl/curl.h>

#include <array>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "devknowledge/detail/cache/store_format.hpp"
#include "devknowledge/detail/http/curl_setup.hpp"
#include "devknowledge/detail/platform/process.hpp"
#include "devknowledge/detail/platform/sockets.hpp"
#include "devknowledge/redis.hpp"
#include "url.hpp"

namespace devknowledge::detail {

/// A stream of bytes to a Redis server. libcurl makes the connection, because hiredis has TLS only
/// in some builds, does not check the server's name, and times each read but not a whole reply.
class RedisSocket {
 public:
  /// `name` names the store in errors.
  explicit RedisSocket(std::string name) : name_(std::move(name)) {
    start_curl();
    easy_.reset(curl_easy_init());
  }

  Status connect(const RedisUrl& url, const RedisOptions& options) {
    CURLcode code = CURLE_OK;
    const auto set = [&](CURLoption option, auto value) {
      if (code == CURLE_OK) code = curl_easy_setopt(easy_.get(), option, value);
    };
    // The scheme only chooses TLS: no HTTP is spoken.
    const std::string target =
        (url.tls ? "https://" : "http://") + (url.is_socket() ? "localhost" : url.address);
    set(CURLOPT_URL, target.c_str());
    set(CURLOPT_CONNECT_ONLY, 1L);
    set(CURLOPT_SSL_ENABLE_ALPN, 0L);
    set(CURLOPT_PROXY, "");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_ERRORBUFFER, error_text_.data());
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(bounded(options.timeout).count()));
    set(CURLOPT_SOCKOPTFUNCTION, &close_on_exec);
    if (url.is_socket()) set(CURLOPT_UNIX_SOCKET_PATH, url.address.c_str());
    const TrustedRoots roots = find_roots(options.ca_file);
    if (code == CURLE_OK) code = trust_roots(easy_.get(), roots.file, roots.folder, roots.pem);
    if (!options.client_certificate_file.empty()) {
      set(CURLOPT_SSLCERT, options.client_certificate_file.c_str());
    }
    if (code == CURLE_OK) code = curl_easy_perform(easy_.get());
    if (code == CURLE_OK) code = curl_easy_getinfo(easy_.get(), CURLINFO_ACTIVESOCKET, &socket_);
    return code == CURLE_OK ? Status() : failure(code);
  }

  /// Whether the server has closed the connection, or spoken out of turn, since its last reply.
  bool stale() {
    char byte = 0;
    std::size_t size = 0;
    return curl_easy_recv(easy_.get(), &byte, 1, &size) != CURLE_AGAIN;
  }

  Status send(std::string_view bytes, Instant deadline) {
    while (!bytes.empty()) {
      std::size_t size = 0;
      const CURLcode code = when_ready(SocketEvent::Writable, deadline, [&] {
        return curl_easy_send(easy_.get(), bytes.data(), bytes.size(), &size);
      });
      if (code != CURLE_OK) return failure(code);
      bytes.remove_prefix(size);
    }
    return {};
  }

  /// At least one byte, valid until the next call.
  Result<std::string_view> receive(Instant deadline) {
    std::size_t size = 0;
    const CURLcode code = when_ready(SocketEvent::Readable, deadline, [&] {
      return curl_easy_recv(easy_.get(), buffer_.data(), buffer_.size(), &size);
    });
    if (code != CURLE_OK) return failure(code);
    if (size == 0) return Status(StatusCode::Unavailable, name_ + " closed the connection.");
    return std::string_view(buffer_.data(), size);
  }

 private:
  static std::chrono::milliseconds bounded(Duration wait) {
    return std::chrono::milliseconds(
        to_milliseconds(std::min<Duration>(wait, std::chrono::hours(1))));
  }

  static int close_on_exec(void* /*user*/, curl_socket_t socket, curlsocktype /*purpose*/) {
    keep_from_child_processes(static_cast<SocketHandle>(socket));
    return CURL_SOCKOPT_OK;
  }

  template <class Transfer>
  CURLcode when_ready(SocketEvent event, Instant deadline, const Transfer& transfer) {
    while (std::chrono::steady_clock::now() < deadline) {
      if (const CURLcode code = transfer(); code != CURLE_AGAIN) return code;
      wait_for_socket(static_cast<SocketHandle>(socket_), event,
                      bounded(deadline - std::chrono::steady_clock::now()));
    }
    return CURLE_OPERATION_TIMEDOUT;
  }

  Status failure(CURLcode code) const {
    const std::string cause = curl_error_text(code, error_text_.data());
    switch (code) {
      case CURLE_OPERATION_TIMEDOUT:
        return with_code_advice({StatusCode::DeadlineExceeded, name_ + " did not answer in time."},
                                "RedisOptions::timeout sets the limit.");
      case CURLE_PEER_FAILED_VERIFICATION:
      case CURLE_SSL_CACERT_BADFILE:
        return with_code_advice(
            {StatusCode::FailedPrecondition,
             name_ + " could not be verified: " + as_sentence(cause) +
                 " To trust a CA for the store alone, add ?ca_file=PATH to its URL."},
            "RedisOptions::ca_file outranks that.");
      case CURLE_SSL_CERTPROBLEM:
        return {StatusCode::FailedPrecondition,
                name_ +
                    " was given a client_certificate_file that is not a PEM file with a "
                    "certificate and its key."};
      case CURLE_COULDNT_CONNECT:
        return {StatusCode::Unavailable, name_ + " cannot be reached. Is its server running?"};
      default:
        return {StatusCode::Unavailable, name_ + " failed: " + cause + '.'};
    }
  }

  std::string name_;
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  std::array<char, std::size_t{64} << 10U> buffer_{};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{nullptr, curl_easy_cleanup};
  curl_socket_t socket_ = CURL_SOCKET_BAD;
};

}  // namespace devknowledge::detail
