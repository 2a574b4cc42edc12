#include "devknowledge/testing/http_server.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <atomic>
#include <list>
#include <system_error>
#include <thread>

#include "devknowledge/detail/process.hpp"
#include "http_connection.hpp"

namespace devknowledge::testing {
namespace {

// Owns a socket, which child processes do not inherit.
class Socket {
 public:
  explicit Socket(int fd) : fd_(fd) {
    if (fd_ >= 0) ::fcntl(fd_, F_SETFD, FD_CLOEXEC);
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() {
    if (fd_ >= 0) ::close(fd_);
  }

  int fd() const { return fd_; }
  void enable(int level, int option) const {
    const int on = 1;
    ::setsockopt(fd_, level, option, &on, sizeof on);
  }
  /// Ends every wait on it.
  void shut_down() const { ::shutdown(fd_, SHUT_RDWR); }

 private:
  int fd_;
};

// A connection and its thread.
class Peer {
 public:
  Peer(int fd, HttpConnection::Front front) : socket_(fd) {
    socket_.enable(IPPROTO_TCP, TCP_NODELAY);
    thread_ = detail::start_thread([this, front = std::move(front)] {
      HttpConnection::make(socket_.fd(), front)->run();
      socket_.shut_down();
      finished_ = true;
    });
  }
  ~Peer() {
    socket_.shut_down();
    thread_.join();
  }

  bool finished() const { return finished_; }

 private:
  Socket socket_;
  std::atomic<bool> finished_ = false;
  std::thread thread_;
};

}  // namespace

class HttpServer::Listener {
 public:
  Listener(const FakeService& served, HttpServerOptions options) : service(served) {
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_port = htons(options.port);
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    socket_.enable(SOL_SOCKET, SO_REUSEADDR);
    if (::bind(socket_.fd(), generic, size) != 0 || ::listen(socket_.fd(), SOMAXCONN) != 0 ||
        ::getsockname(socket_.fd(), generic, &size) != 0) {
      const std::string reason = std::generic_category().message(errno);
      status = {StatusCode::Unavailable,
                "Cannot listen on port " + std::to_string(options.port) + ": " + reason + '.'};
      return;
    }
    url = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    acceptor_ = detail::start_thread([this, options] { accept_all(options.sse); });
  }

  void stop() {
    stopping_ = true;
    socket_.shut_down();
    if (acceptor_.joinable()) acceptor_.join();
  }

  const FakeService service;
  Status status;
  // If there is no server, a client must still not fall back to Google's endpoint.
  std::string url = "http://127.0.0.1:1";

 private:
  void accept_all(bool sse) {
    const auto front = [this, sse](const WireRequest& request) {
      return request.path() == "/mcp" ? serve_mcp(service, request, sse)
                                      : serve_rest(service, request);
    };
    std::list<Peer> peers;
    while (!stopping_) {
      // The timeout is for systems on which shutting a listening socket down wakes nobody.
      pollfd watch{socket_.fd(), POLLIN, 0};
      const bool ready = ::poll(&watch, 1, 200) > 0;
      peers.remove_if([](const Peer& peer) { return peer.finished(); });
      const int fd = ready ? ::accept(socket_.fd(), nullptr, nullptr) : -1;
      if (fd >= 0) peers.emplace_back(fd, front);
    }
  }

  const Socket socket_{::socket(AF_INET, SOCK_STREAM, 0)};
  std::atomic<bool> stopping_ = false;
  std::thread acceptor_;
};

HttpServer::HttpServer(const FakeService& service, HttpServerOptions options)
    : listener_(std::make_unique<Listener>(service, options)) {}

HttpServer::~HttpServer() { stop(); }

Status HttpServer::status() const { return listener_->status; }
std::string HttpServer::url() const { return listener_->url; }
const FakeService& HttpServer::service() const { return listener_->service; }
void HttpServer::stop() { listener_->stop(); }

ClientOptions HttpServer::client_options() const {
  ClientOptions options = service().client_options();
  options.endpoint = url();
  options.transport = rest_transport();
  return options;
}

}  // namespace devknowledge::testing
