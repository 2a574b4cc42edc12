#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "files.hpp"
#include "page_file.hpp"

namespace devknowledge::mirror {

enum class Change { Added, Changed, Unchanged };

struct SavedFile {
  Change change;
  std::string text;
};

/// When a page's file may be replaced.
enum class Overwrite { Never, UnlessFuller, Always };

/// A folder with one file for each document, at host/path plus an extension. It never goes through
/// a symbolic link.
class OutDir {
 public:
  OutDir(fs::path root, Form form, Overwrite overwrite)
      : root_(std::move(root)), form_(form), overwrite_(overwrite) {}

  const fs::path& root() const { return root_; }
  const Form& form() const { return form_; }
  /// For what lasts only until a run has finished. Git ignores it.
  fs::path run_folder() const { return root_ / ".devknowledge" / "run"; }
  fs::path local_folder() const { return local_folder_of(root_); }

  /// Makes the folder for a run, and checks that it can be written to. The lock must be held.
  Status begin_run() const;
  /// Leaves no trace of the run.
  void end_run() const;

  struct Names {
    std::vector<std::string> found;
    Status status;  ///< Why there may be more.
  };
  /// The names of all the files that may be pages. Folders that are closed to this user are left
  /// out.
  Names names() const;
  /// Both are false if a folder on the way to the page's file cannot be listed.
  /// @{
  bool has(const std::string& name) { return look_for(name).value_or(false); }
  bool lacks(const std::string& name) { return !look_for(name).value_or(true); }
  /// @}
  std::optional<std::string> read(const std::string& name);
  /// Writes the file in one step, if it differs. A full disk is DATA_LOSS.
  Result<SavedFile> save(const std::string& name, const Document& page);
  /// Also removes the folders that this leaves empty.
  Status remove(const std::string& name);

 private:
  fs::path relative_path(const std::string& name) const;
  Status write(const std::string& name, const std::string& text);
  Result<bool> look_for(const std::string& name);
  Result<bool> is_listed(const fs::path& path);
  void add_to_listing(const fs::path& path);
  Status check_own(const fs::path& path);

  fs::path root_;
  Form form_;
  Overwrite overwrite_;
  // Each folder's entries as they are spelled, since some file systems find "a" when asked for "A".
  std::map<fs::path::string_type, std::set<fs::path::string_type>> listings_;
};

}  // namespace devknowledge::mirror
