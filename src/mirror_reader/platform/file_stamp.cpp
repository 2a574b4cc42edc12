#include "file_stamp.hpp"

#include <cstdint>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/stat.h>
#endif

namespace devknowledge::mirror {
namespace {

FileStamp stamp_of(std::int64_t size, Duration since_epoch) {
  return {std::to_string(size) + ' ' + std::to_string(since_epoch.count()), Timestamp(since_epoch)};
}

}  // namespace

#ifdef _WIN32
std::optional<FileStamp> file_stamp(const std::filesystem::path& path) {
  WIN32_FILE_ATTRIBUTE_DATA facts{};
  if (GetFileAttributesExW(path.c_str(), GetFileExInfoStandard, &facts) == 0) return std::nullopt;
  if ((facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) return std::nullopt;
  const auto joined = [](DWORD high, DWORD low) { return std::int64_t{high} << 32 | low; };
  const FILETIME& written = facts.ftLastWriteTime;
  constexpr std::int64_t ticks_before_1970 = 116'444'736'000'000'000;
  const std::int64_t ticks =
      joined(written.dwHighDateTime, written.dwLowDateTime) - ticks_before_1970;
  // Unsigned, since a program may set a time that is out of range.
  const auto nanoseconds = static_cast<std::int64_t>(static_cast<std::uint64_t>(ticks) * 100);
  return stamp_of(joined(facts.nFileSizeHigh, facts.nFileSizeLow), Duration(nanoseconds));
}
#else
// The time of the last change of status, which an archive or a copy cannot set back.
std::optional<FileStamp> file_stamp(const std::filesystem::path& path) {
  struct stat facts {};
  if (::lstat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
#ifdef __APPLE__
  const timespec changed = facts.st_ctimespec;
#else
  const timespec changed = facts.st_ctim;
#endif
  FileStamp stamp =
      stamp_of(facts.st_size, std::chrono::seconds(changed.tv_sec) + Duration(changed.tv_nsec));
  // Some file systems do not keep that time.
  stamp.text += ' ' + std::to_string(facts.st_mtime);
  return stamp;
}
#endif

}  // namespace devknowledge::mirror
