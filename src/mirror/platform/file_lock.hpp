#pragma once

#include <filesystem>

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

 private:
#ifdef _WIN32
  void* file_;
#else
  int file_;
#endif
};

}  // namespace devknowledge::mirror
