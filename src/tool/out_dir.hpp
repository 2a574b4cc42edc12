#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "devknowledge/status.hpp"

namespace devknowledge::tool {

/// A folder with one file for each document, at host/path plus an extension.
class OutDir {
 public:
  OutDir(std::filesystem::path root, std::string extension)
      : root_(std::move(root)), extension_(std::move(extension)) {}

  /// Makes the folder, and checks that it can be written to.
  Status create() const;
  /// Where a resource name goes, below the folder. Different names get different paths.
  std::filesystem::path path_of(std::string_view name) const;
  /// Whether this name's file is there already.
  bool has(std::string_view name);
  /// Replaces the file in one step. Refuses to go through a symbolic link. A full disk is
  /// DATA_LOSS.
  Status write(std::string_view name, std::string_view text);

 private:
  bool is_listed(const std::filesystem::path& path);
  Status check_own(const std::filesystem::path& path);

  std::filesystem::path root_;
  std::string extension_;
  // Each folder's entries as they are spelled, since some file systems find "a" when asked for "A".
  std::map<std::filesystem::path, std::set<std::string>> listings_;
};

}  // namespace devknowledge::tool
