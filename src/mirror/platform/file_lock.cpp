#include "file_lock.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#endif

namespace devknowledge::mirror {

#ifdef _WIN32
FileLock::FileLock(const std::filesystem::path& path)
    : file_(CreateFileW(path.c_str(), GENERIC_READ,
                        FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                        OPEN_ALWAYS, FILE_FLAG_OPEN_REPARSE_POINT, nullptr)) {}

FileLock::~FileLock() {
  if (file_ != INVALID_HANDLE_VALUE) CloseHandle(file_);
}

bool FileLock::try_lock() const {
  OVERLAPPED start{};
  const DWORD how = LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY;
  return LockFileEx(file_, how, 0, 1, 0, &start) != 0 || GetLastError() != ERROR_LOCK_VIOLATION;
}
#else
// NFS locks only a file that is open for writing, but another user's file may not allow that.
FileLock::FileLock(const std::filesystem::path& path)
    : file_(::open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666)) {
  if (file_ < 0) file_ = ::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
}

FileLock::~FileLock() {
  if (file_ >= 0) ::close(file_);
}

bool FileLock::try_lock() const {
  return ::flock(file_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}
#endif

}  // namespace devknowledge::mirror
