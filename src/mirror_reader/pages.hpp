#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "corpus/folder.hpp"

// Which files of a mirror are its pages: those that lie where a run would save them, and that no
// symbolic link leads to. A clone of a stranger's repository may hold a link to anywhere.
namespace devknowledge::mirror {

struct PageFile {
  std::string path;   ///< Below the mirror's folder.
  std::string stamp;  ///< Empty if the file is so new that it could change again unseen.
};

struct Listing {
  std::vector<PageFile> files;
  std::string stamp;  ///< Of all the files and the catalogs. Empty if any of theirs is.
};

/// The files that may be pages. Fails if there are none.
Result<Listing> list_files(const std::filesystem::path& root);

/// Reads a folder's catalogs again only after they have changed, since that takes time for each
/// page of the mirror. It is for one thread at a time.
class KeptFolder {
 public:
  explicit KeptFolder(std::filesystem::path root) : root_(std::move(root)) {}

  /// What Folder::open() would give now. The reference holds until the next call.
  const Result<corpus::Folder>& current();

 private:
  std::filesystem::path root_;
  std::string stamp_;
  Result<corpus::Folder> folder_ = corpus::Folder();
};

/// Fails with NOT_FOUND if the file is no page, and with another code if it is one that cannot be
/// read. An error does not name the file.
Result<Document> page_at(const corpus::Folder& folder, const std::string& path);

/// Fails with NOT_FOUND, for the reason "NOT_IN_MIRROR", if there is no page that can be read.
Result<Document> page_named(const corpus::Folder& folder, const std::string& name);

}  // namespace devknowledge::mirror
