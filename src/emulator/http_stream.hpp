#pragma once

#include <httplib.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "devknowledge/clock.hpp"
#include "platform/socket.hpp"

namespace devknowledge::testing {

/// A socket as cpp-httplib sees it. What it writes is held back, so that a fault can delay, cut or
/// drop the reply; what it will read can be edited first. The socket stays its owner's.
class HttpStream final : public httplib::Stream {
 public:
  explicit HttpStream(const Socket& socket) : socket_(socket) {}

  std::string input;
  std::string output;

  /// Adds to `input`. False at the end of the stream.
  bool receive() { return socket_.receive(input); }

  /// Sends `output`. False if the peer is gone.
  bool flush() { return socket_.send(std::exchange(output, "")); }

  /// Lets real time pass. False as soon as either side closes the connection.
  bool pause(Duration duration) {
    const Clock clock;
    for (const Instant end = detail::after(clock.now(), duration); clock.now() < end;) {
      const Duration left = std::clamp<Duration>(end - clock.now(), {}, std::chrono::minutes(1));
      if (socket_.readable_within(std::chrono::ceil<std::chrono::milliseconds>(left)) &&
          !receive()) {
        return false;
      }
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

  socket_t socket() const override { return socket_.fd(); }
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
  const Socket& socket_;
  std::size_t taken_ = 0;
};

}  // namespace devknowledge::testing
