#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <thread>

namespace devknowledge::mirror {

/// The system's lock on a file, which keeps out other threads as well as other processes. It ends
/// with this object or with its process, however that ends.
class FileLock {
 public:
  /// Creates the file, but does not lock it yet.
  explicit FileLock(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

  /// False only while another holds the lock, so that work goes on where there are no locks.
  bool try_lock() const;

  /// Waits for the lock, and returns false as soon as `gives_up` returns true. It polls, since the
  /// system's own wait cannot be cancelled.
  bool lock_unless(const std::function<bool()>& gives_up) const {
    while (!try_lock()) {
      if (gives_up()) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return true;
  }

 private:
#ifdef _WIN32
  void* file_;
#else
  int file_;
#endif
};

}  // namespace devknowledge::mirror
