#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <utility>

namespace devknowledge {

/// Nothing if the file cannot be opened.
inline std::optional<std::string> file_bytes(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

/// Nothing unless it is a regular file, and no link to one, that can be read.
inline std::optional<std::string> read_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!is_regular_file(symlink_status(path, ignored))) return std::nullopt;
  return file_bytes(path);
}

}  // namespace devknowledge
