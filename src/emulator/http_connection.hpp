#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <utility>

#include "devknowledge/classifier.hpp"
#include "http_front.hpp"
#include "http_stream.hpp"

namespace devknowledge::testing {

/// Serves one connection. cpp-httplib reads and writes the messages, but is kept from the socket
/// and the request line: as compiled by distributions it refuses URLs over 8 KB, merges repeated
/// parameters, cannot drop a connection, and is slow to stop.
class HttpConnection final : httplib::Server {
 public:
  using Front = std::function<WireReply(const WireRequest&)>;

  static std::unique_ptr<HttpConnection> make(const Socket& socket, Front front) {
    // The base class switches SIGPIPE off for the whole process, which would hide a user's bug.
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    const SigpipeKept kept{};
    return std::make_unique<HttpConnection>(socket, std::move(front));
  }

  HttpConnection(const Socket& socket, Front front) : stream_(socket), front_(std::move(front)) {
    const Handler handler = [this](const httplib::Request& in, httplib::Response& out) {
      request_.body = in.body;
      reply_ = front_(request_);
      out.status = reply_.response.status;
      out.body = std::move(reply_.response.body);
      for (const auto& [name, value] : reply_.response.headers) out.set_header(name, value);
    };
    Get("/", handler).Post("/", handler);
    set_payload_max_length(max_body);
    set_keep_alive_max_count(1'000'000'000).set_keep_alive_timeout(3600);
  }

  void run() {
    bool closing = false;
    while (!closing && take_request_line()) {
      if (!process(*this, closing)) return;
      if (!act()) return;
    }
  }

 private:
  static constexpr std::size_t max_target = 16384;
  static constexpr std::size_t max_body = std::size_t{4} << 20U;

  static std::string raw_bytes(const HttpResponse& response) {
    std::string head = "HTTP/1.1 " + std::to_string(response.status) + " Scripted\r\n";
    bool framed = false;
    for (const auto& [name, value] : response.headers) {
      head.append(name).append(": ").append(value) += "\r\n";
      framed |= detail::is_one_of(detail::lower(name), {"content-length", "transfer-encoding"});
    }
    if (!framed) head += "Content-Length: " + std::to_string(response.body.size()) + "\r\n";
    return head + "\r\n" + response.body;
  }

  // Keeps the target, and leaves "/" in its place.
  bool take_request_line() {
    stream_.discard_taken();
    std::string& input = stream_.input;
    while (input.find('\n') == input.npos && input.size() < 2 * max_target) {
      if (!stream_.receive()) return false;
    }
    const std::string_view line = std::string_view(input).substr(0, input.find('\n'));
    const std::size_t start = line.find(' ') + 1;
    const std::string_view target = line.substr(start, line.find(' ', start) - start);
    if (start == 0 || target.size() > max_target) {
      stream_.output = raw_bytes(start == 0 ? html_response(400, "Bad Request")
                                            : html_response(414, "URI Too Long"));
      stream_.flush();
      return false;
    }
    request_ = {std::string(line.substr(0, start - 1)), std::string(target), {}, {}};
    reply_ = {};
    input.replace(start, target.size(), 1, '/');
    return true;
  }

  void take_headers(httplib::Request& in) {
    for (const auto& [name, value] : in.headers) {
      // The library adds REMOTE_ADDR and the like.
      if (!detail::contains(name, "_")) request_.headers.emplace_back(detail::lower(name), value);
    }
    const bool gzip = detail::contains(in.get_header_value("Accept-Encoding"), "gzip") &&
                      detail::contains(in.get_header_value("User-Agent"), "gzip");
    in.headers.erase("Accept-Encoding");
    if (gzip) in.set_header("Accept-Encoding", "gzip");
    in.headers.erase("Content-Type");  // A form is read by the front, in order.
  }

  // Later versions of the library take the two addresses as well.
  template <class Self>
  static bool process(Self& self, bool& closing) {
    const auto setup = [&self](httplib::Request& in) { self.take_headers(in); };
    if constexpr (requires { self.process_request(self.stream_, false, closing, setup); }) {
      return self.process_request(self.stream_, false, closing, setup);
    } else {
      return self.process_request(self.stream_, "", 0, "", 0, false, closing, setup);
    }
  }

  // Sends the reply, or as much as its fault allows. Returns whether the connection stays open.
  bool act() {
    using Kind = Fault::Kind;
    const Kind kind = reply_.fault.kind;
    if (!stream_.pause(kind == Kind::Stall ? detail::forever : reply_.delay)) return false;
    if (kind == Kind::Drop) return false;
    std::string& output = stream_.output;
    if (kind == Kind::Raw) output = raw_bytes(reply_.fault.response);
    if (kind == Kind::CutOff) {
      const std::size_t head_size = output.find("\r\n\r\n") + 4;
      output.resize(head_size + (output.size() - head_size) / 2);
    }
    // After a request that the library refused by itself, the next one's start is not known.
    return stream_.flush() && kind != Kind::CutOff && reply_.response.status != 0;
  }

  HttpStream stream_;
  Front front_;
  WireRequest request_;
  WireReply reply_;
};

}  // namespace devknowledge::testing
