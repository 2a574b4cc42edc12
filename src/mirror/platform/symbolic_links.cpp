#include "symbolic_links.hpp"

#ifdef _WIN32
#include <windows.h>
#endif

namespace devknowledge::mirror {

#ifdef _WIN32
// MinGW's std::filesystem sees no links.
bool is_link(const std::filesystem::path& path) {
  WIN32_FIND_DATAW entry{};
  const HANDLE search = FindFirstFileW(path.c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return false;
  FindClose(search);
  if ((entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) return false;
  // A file that OneDrive keeps is a reparse point too, but leads nowhere else. Wine gives no tag.
  const DWORD tag = entry.dwReserved0;
  return tag == 0 || IsReparseTagNameSurrogate(tag);
}
#else
bool is_link(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_symlink(path, ignored);
}
#endif

}  // namespace devknowledge::mirror
