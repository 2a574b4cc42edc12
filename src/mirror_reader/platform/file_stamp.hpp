#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "devknowledge/time.hpp"

namespace devknowledge::mirror {

/// What the file system says of a file's last change.
struct FileStamp {
  std::string text;  ///< Differs after the file has been written or replaced.
  Timestamp changed;
};

/// Nothing unless `path` is itself a regular file.
std::optional<FileStamp> file_stamp(const std::filesystem::path& path);

}  // namespace devknowledge::mirror
