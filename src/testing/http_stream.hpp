#pragma once

#include <httplib.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "devknowledge/clock.hpp"

namespace devknowledge::testing {

/// A socket as cpp-httplib sees it. What it writes is held back, so that a fault can delay, cut or
/// drop the reply; what it will read can be edited first. The socket stays its owner's.
class HttpStream final : public httplib::Stream {
 public:
  explicit HttpStream(int socket) : socket_(socket) {}

  std::string input;
  std::string output;

  /// Adds to `input`. False at the end of the stream.
  bool receive() {
    std::array<char, 16384> buffer;
    const ssize_t size = ::recv(socket_, buffer.data(), buffer.size(), 0);
    if (size > 0) input.append(buffer.data(), static_cast<std::size_t>(size));
    return size > 0;
  }

  /// Sends `output`. False if the peer is gone. The server's threads block SIGPIPE.
  bool flush() {
    std::string_view rest = output;
    for (ssize_t size = 0; !rest.empty(); rest.remove_prefix(static_cast<std::size_t>(size))) {
      size = ::send(socket_, rest.data(), rest.size(), 0);
      if (size < 0) return false;
    }
    output.clear();
    return true;
  }

  /// Lets real time pass. False as soon as either side closes the connection.
  bool pause(Duration duration) {
    const Clock clock;
    for (const Instant end = detail::after(clock.now(), duration); clock.now() < end;) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(end - clock.now()).count();
      pollfd watch{socket_, POLLIN, 0};
      const auto timeout = static_cast<int>(std::clamp<std::int64_t>(left, 0, 60'000));
      if (::poll(&watch, 1, timeout) > 0 && !receive()) return false;
    }
    return true;
  }

  ssize_t read(char* data, std::size_t size) override {
    if (taken_ == input.size()) {
      discard_taken();
      // The client may be waiting for "100 Continue".
      if (!flush() || !receive()) return 0;
    }
    const std::size_t count = input.copy(data, size, taken_);
    taken_ += count;
    return static_cast<ssize_t>(count);
  }

  /// Removes from `input` what read() has handed over.
  void discard_taken() { input.erase(0, std::exchange(taken_, 0)); }

  ssize_t write(const char* data, std::size_t size) override {
    output.append(data, size);
    return static_cast<ssize_t>(size);
  }

  socket_t socket() const override { return socket_; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}

  // Which of these the base class has depends on its version.
  // NOLINTBEGIN(modernize-use-override)
#pragma GCC diagnostic push
#ifdef __clang__
#pragma GCC diagnostic ignored "-Winconsistent-missing-override"
#endif
  bool is_readable() const { return true; }
  bool is_writable() const { return true; }
  bool wait_readable() const { return true; }
  bool wait_writable() const { return true; }
  time_t duration() const { return 0; }
#pragma GCC diagnostic pop
  // NOLINTEND(modernize-use-override)

 private:
  int socket_;
  std::size_t taken_ = 0;
};

}  // namespace devknowledge::testing
