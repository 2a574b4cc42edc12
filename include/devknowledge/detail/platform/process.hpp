#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <thread>

// What the library needs from the operating system.
namespace devknowledge::detail {

/// Starts a thread with every signal blocked. The application keeps its signals to itself, and a
/// write to a closed socket fails instead of raising SIGPIPE.
std::thread start_thread(std::function<void()> body);

/// While it lives, a write to a closed socket fails on this thread instead of raising SIGPIPE.
class NoSigpipe {
 public:
  NoSigpipe();
  NoSigpipe(const NoSigpipe&) = delete;
  NoSigpipe& operator=(const NoSigpipe&) = delete;
  ~NoSigpipe();

 private:
  bool was_blocked_;
};

/// Whether this thread is some Worker's.
bool& on_worker_thread();

/// Takes a thread that is about to end and cannot join itself. It is joined with the next such
/// thread, or at exit.
void join_later(std::thread thread);

/// While one lives, exit() waits for it, for up to a second. A callback may tell main() that it is
/// done and only then drop the last copy of its client, whose thread must still be joined.
class DelayExit {
 public:
  DelayExit();
  DelayExit(const DelayExit&) = delete;
  DelayExit& operator=(const DelayExit&) = delete;
  ~DelayExit();
};

/// Never destroys `object`: it came through fork(), and touching it would harm the parent.
template <class T>
void abandon(std::unique_ptr<T> object) {
  [[maybe_unused]] const T* left_alone = object.release();
}

/// A hint that this memory is about to be filled from its start. Large pages take fewer faults.
void prefer_large_pages(void* start, std::size_t size);

/// A number that changes in a forked child.
unsigned fork_count();

}  // namespace devknowledge::detail
