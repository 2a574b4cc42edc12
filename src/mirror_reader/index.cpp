// One lock covers all use of an index, and nobody has it open without that lock. So a reader can
// always delete an index that fails, and no failure needs to be told from another.
#include "index.hpp"

#include <fstream>
#include <functional>
#include <memory>
#include <utility>

#include "indexing.hpp"
#include "matching.hpp"
#include "mirror/files.hpp"
#include "mirror/platform/file_lock.hpp"
#include "mirror/platform/symbolic_links.hpp"

namespace devknowledge::mirror {
namespace {

using Passages = Result<std::vector<DocumentChunk>>;
using UseIndex = std::function<Passages(Database&)>;

// An empty path is a temporary file. Nothing is synced, since a damaged index is rebuilt.
std::unique_ptr<Database> open_index(const fs::path& path) {
  auto database = std::make_unique<Database>(to_text(path), "The mirror's index", Duration());
  database->script("PRAGMA synchronous = OFF; PRAGMA trusted_schema = OFF");
  return database;
}

void remove_index(const fs::path& path) {
  std::error_code ignored;
  fs::remove(fs::path(path) += "-journal", ignored);
  fs::remove(path, ignored);
}

bool is_final(const Passages& found) {
  return found || found.status().code() == StatusCode::Cancelled;
}

Passages use_new_index(const fs::path& path, const UseIndex& use) {
  remove_index(path);
  if (is_link(path) || !std::ofstream(path, std::ios::app)) {
    return cannot_write(path, "it cannot be created");
  }
  std::unique_ptr<Database> database = open_index(path);
  create_index(*database);
  Passages found = use(*database);
  database.reset();
  if (!is_final(found)) remove_index(path);
  return found;
}

Passages use_index_in(const fs::path& folder, const UseIndex& use, const std::stop_token& stop) {
  if (Status status = make_ignored_folder(folder); !status.ok()) return status;
  const FileLock lock(folder / "index-lock");
  if (!lock.lock_unless([&stop] { return stop.stop_requested(); })) {
    return Status(StatusCode::Cancelled, "The search was stopped.");
  }
  const fs::path path = folder / "index.sqlite";
  if (!is_link(path)) {
    Passages found = use(*open_index(path));
    if (is_final(found)) return found;
  }
  return use_new_index(path, use);
}

class Index {
 public:
  Index(fs::path root, const fs::path& spare_folder, std::stop_token stop)
      : root_(std::move(root)), places_{local_folder_of(root_)}, stop_(std::move(stop)) {
    const std::string name = std::to_string(fs::hash_value(root_));
    if (!spare_folder.empty()) places_.push_back(spare_folder / name / "index");
  }

  Passages operator()(const std::string& text, const corpus::Predicate& filter, std::size_t limit) {
    if (sqlite3_compileoption_used("ENABLE_FTS5") == 0) {
      return Status(StatusCode::Unimplemented, "To search a mirror, SQLite must have FTS5.");
    }
    // The stamps are taken before anything is read, so that no later change is missed.
    const Result<Listing> listing = list_files(root_);
    if (!listing) return listing.status();
    const Result<corpus::Folder> folder = corpus::Folder::open(root_);
    if (!folder) return folder.status();
    // Kept apart from the index's own failures, which would have it rebuilt.
    Status unreadable_page;
    Passages passages = use_any_index([&](Database& database) -> Passages {
      unreadable_page = update_index(database, *folder, *listing, stop_);
      std::vector<DocumentChunk> found = best_passages(database, text, filter, limit);
      if (Status status = database.finish(); !status.ok()) return status;
      return found;
    });
    if (!unreadable_page.ok()) return unreadable_page;
    return passages;
  }

 private:
  Passages use_any_index(const UseIndex& use) {
    if (!temporary_) {
      for (const fs::path& place : places_) {
        Passages found = use_index_in(place, use, stop_);
        if (is_final(found)) return found;
      }
      temporary_ = open_index({});
      create_index(*temporary_);
    }
    Passages found = use(*temporary_);
    if (is_final(found)) return found;
    temporary_.reset();
    // SQLite's own code would pass for a fault of the service.
    return Status(StatusCode::FailedPrecondition, found.status().message());
  }

  fs::path root_;
  std::vector<fs::path> places_;
  std::stop_token stop_;
  std::shared_ptr<Database> temporary_;
};

}  // namespace

corpus::FindPassages indexed_search(const fs::path& root, const fs::path& spare_folder,
                                    const std::stop_token& stop) {
  return Index(root, spare_folder, stop);
}

}  // namespace devknowledge::mirror
