#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "catalog.hpp"

namespace devknowledge::corpus {

/// What a page's file may end in. If a page has several files, the earliest here counts.
inline constexpr std::array<std::string_view, 7> page_extensions{".md",   ".MD",   ".Md",  ".mD",
                                                                 ".json", ".JSON", ".Json"};

/// The end of `path`, if that is one of page_extensions. Otherwise it is empty.
std::string_view page_extension_of(std::string_view path);

/// The paths below `root`, with slashes and sorted, of the Markdown and JSON files that may be
/// pages, with one for each page. Hidden files and links to folders are left out. If `is_wanted` is
/// set, it is asked about each file and folder.
Result<std::vector<std::string>> page_paths(const std::filesystem::path& root,
                                            bool (*is_wanted)(std::string_view path) = nullptr);

/// Where a folder keeps the catalog of its Markdown files, or that of its JSON files.
std::filesystem::path catalog_path(const std::filesystem::path& root, bool json);

/// A folder of `host/path.md` or `.json` files, with the catalogs that it had when it was opened.
class Folder {
 public:
  /// Fails on a catalog that is damaged or of a later format.
  static Result<Folder> open(std::filesystem::path root);

  const std::filesystem::path& root() const { return root_; }

  /// The catalog's entry for the file at `path`; empty if there is none.
  std::string_view catalog_entry(const std::string& path) const;

  /// The page in that file, with its name and what the catalog adds. NOT_FOUND for JSON that is no
  /// page. An error does not name the file.
  Result<Document> read(const std::string& path) const;

 private:
  std::filesystem::path root_;
  Catalog markdown_;
  Catalog json_;
};

}  // namespace devknowledge::corpus
