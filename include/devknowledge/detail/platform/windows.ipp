#pragma once

#include "devknowledge/detail/platform/process.hpp"

#include <winsock2.h>

#include <cerrno>
#include <utility>

#include "devknowledge/detail/platform/files.hpp"
#include "devknowledge/detail/platform/sockets.hpp"
#include "devknowledge/settings.hpp"

namespace devknowledge::detail {

// Windows has neither SIGPIPE nor fork().
NoSigpipe::NoSigpipe() : was_blocked_(true) {}
NoSigpipe::~NoSigpipe() = default;
std::thread start_thread(std::function<void()> body) { return std::thread(std::move(body)); }
unsigned fork_count() { return 0; }

// Large pages need a privilege here.
void prefer_large_pages(void* /*start*/, std::size_t /*size*/) {}

File open_to_read(const std::string& path) { return File(_wfopen(to_path(path).c_str(), L"rbN")); }

std::filesystem::path settings_folder() { return to_path(read_variable("APPDATA")); }

// Any user may make C:\etc, so the usual paths must not be trusted here.
std::string system_roots_file() { return {}; }
std::string system_roots_folder() { return {}; }

// The file takes the permissions of its folder, which in a user's profile are private.
std::error_code create_private_file(const std::filesystem::path& path) {
  if (std::error_code unseen; std::filesystem::exists(path, unseen)) return {};
  const File file(_wfopen(path.c_str(), L"abN"));
  return file ? std::error_code() : std::error_code(errno, std::generic_category());
}

void keep_from_child_processes(SocketHandle socket) {
  SetHandleInformation(reinterpret_cast<HANDLE>(socket), HANDLE_FLAG_INHERIT, 0);
}

// Windows gives up by itself after five retransmissions.
void limit_unacknowledged_time(SocketHandle /*socket*/, std::chrono::milliseconds /*limit*/) {}

bool wait_for_socket(SocketHandle socket, SocketEvent event, std::chrono::milliseconds timeout) {
  const short events = event == SocketEvent::Readable ? POLLIN : POLLOUT;
  WSAPOLLFD watched{static_cast<SOCKET>(socket), events, 0};
  return WSAPoll(&watched, 1, static_cast<int>(timeout.count())) > 0;
}

}  // namespace devknowledge::detail
