#pragma once

#include "devknowledge/detail/platform/process.hpp"

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <initializer_list>
#include <memory>
#include <utility>

#include "devknowledge/detail/platform/files.hpp"
#include "devknowledge/detail/platform/sockets.hpp"
#include "devknowledge/settings.hpp"

namespace devknowledge::detail {

sigset_t only_sigpipe() {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGPIPE);
  return set;
}

NoSigpipe::NoSigpipe() {
  const sigset_t pipe = only_sigpipe();
  sigset_t previous;
  pthread_sigmask(SIG_BLOCK, &pipe, &previous);
  was_blocked_ = sigismember(&previous, SIGPIPE) == 1;
}

NoSigpipe::~NoSigpipe() {
  if (was_blocked_) return;
  const sigset_t pipe = only_sigpipe();
  sigset_t pending;
  int signal = 0;
  if (sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1) sigwait(&pipe, &signal);
  pthread_sigmask(SIG_UNBLOCK, &pipe, nullptr);
}

std::thread start_thread(std::function<void()> body) {
  struct SignalsBlocked {
    SignalsBlocked() {
      sigset_t all;
      sigfillset(&all);
      for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&all, fault);
      pthread_sigmask(SIG_BLOCK, &all, &previous);
    }
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous, nullptr); }
    sigset_t previous{};
  } const inherited;
  return std::thread(std::move(body));
}

unsigned fork_count() {
  static std::atomic<unsigned> count = 0;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++count; });
  return count.load(std::memory_order_relaxed);
}

void prefer_large_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  if (std::align(page, page, start, size)) ::madvise(start, size / page * page, MADV_HUGEPAGE);
#endif
}

File open_to_read(const std::string& path) { return File(std::fopen(path.c_str(), "rbe")); }

std::filesystem::path settings_folder() {
  const std::filesystem::path home = read_variable("HOME");
  return home.empty() ? home : home / ".config";
}

std::string first_that_exists(std::initializer_list<const char*> paths) {
  std::error_code ignored;
  for (const char* path : paths) {
    if (std::filesystem::exists(path, ignored)) return path;
  }
  return {};
}

std::string system_roots_file() {
  return first_that_exists(
      {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
       "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"});
}

std::string system_roots_folder() { return first_that_exists({"/etc/ssl/certs"}); }

std::error_code create_private_file(const std::filesystem::path& path) {
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0 && errno != EEXIST) return {errno, std::generic_category()};
  if (file >= 0) ::close(file);
  return {};
}

void keep_from_child_processes(SocketHandle socket) {
  ::fcntl(static_cast<int>(socket), F_SETFD, FD_CLOEXEC);
}

void limit_unacknowledged_time([[maybe_unused]] SocketHandle socket,
                               [[maybe_unused]] std::chrono::milliseconds limit) {
#ifdef TCP_USER_TIMEOUT
  const auto count = static_cast<unsigned>(limit.count());
  ::setsockopt(static_cast<int>(socket), IPPROTO_TCP, TCP_USER_TIMEOUT, &count, sizeof count);
#endif
}

bool wait_for_socket(SocketHandle socket, SocketEvent event, std::chrono::milliseconds timeout) {
  const short events = event == SocketEvent::Readable ? POLLIN : POLLOUT;
  pollfd watched{static_cast<int>(socket), events, 0};
  return ::poll(&watched, 1, static_cast<int>(timeout.count())) > 0;
}

}  // namespace devknowledge::detail
