#include "pages.hpp"

#include <functional>
#include <utility>

#include "corpus/methods.hpp"
#include "corpus/paths.hpp"
#include "devknowledge/settings.hpp"
#include "mirror/platform/symbolic_links.hpp"
#include "platform/file_stamp.hpp"
#include "text/lines.hpp"

namespace devknowledge::mirror {
namespace {

namespace fs = std::filesystem;

// A repository also has files such as README.md, and folders such as scripts/.
bool is_on_a_host(std::string_view path) {
  path.remove_suffix(corpus::page_extension_of(path).size());
  return path.substr(0, path.find('/')).find('.') != path.npos;
}

// Two writes within one tick of the file system's clock leave the same stamp.
std::string settled_text(const FileStamp& stamp, Timestamp now) {
  using namespace std::chrono_literals;
  const bool has_fine_clock = stamp.changed.time_since_epoch() % 10ms != 0ns;
  const Duration tick = has_fine_clock ? 20ms : 2000ms;
  const bool is_new = stamp.changed > now - tick && stamp.changed < now + tick;
  return is_new ? "" : stamp.text;
}

// Makes one stamp of several files' stamps.
class Stamps {
 public:
  // Returns the file's own stamp, as in PageFile.
  std::string add(const std::string& path, const FileStamp& stamp) {
    std::string text = settled_text(stamp, std::chrono::system_clock::now());
    is_settled_ = is_settled_ && !text.empty();
    all_.append(path).append(text);
    return text;
  }

  // Empty if any file's is.
  std::string joined() const {
    return is_settled_ ? std::to_string(std::hash<std::string>()(all_)) : "";
  }

 private:
  std::string all_;
  bool is_settled_ = true;
};

Stamps stamps_of_catalogs(const fs::path& root) {
  Stamps stamps;
  for (const bool json : {false, true}) {
    const fs::path path = corpus::catalog_path(root, json);
    if (const auto stamp = file_stamp(path)) stamps.add(to_text(path.filename()), *stamp);
  }
  return stamps;
}

bool passes_a_link(fs::path place, const std::string& path) {
  for (const fs::path& entry : to_path(path)) {
    place /= entry;
    if (is_link(place)) return true;
  }
  return false;
}

bool is_file(const corpus::Folder& folder, const std::string& path) {
  std::error_code ignored;
  return fs::is_regular_file(folder.root() / to_path(path), ignored);
}

Status not_in_mirror(const std::string& name, const std::string& why = "") {
  return corpus::service_error(StatusCode::NotFound, name + " is not in this mirror." + why,
                               {.reason = "NOT_IN_MIRROR", .resource_name = name});
}

// A folder from before titles were kept has only this.
std::string title_in(std::string_view content) {
  const std::string_view line = take_line(content);
  return std::string(line.starts_with("# ") ? line.substr(2) : "");
}

}  // namespace

Result<Listing> list_files(const fs::path& root) {
  Result<std::vector<std::string>> paths = corpus::page_paths(root, is_on_a_host);
  if (!paths) return Status(StatusCode::FailedPrecondition, paths.status().message());
  Listing listing;
  Stamps stamps = stamps_of_catalogs(root);
  for (const std::string& path : *paths) {
    const std::optional<FileStamp> stamp = file_stamp(root / to_path(path));
    if (stamp) listing.files.push_back({path, stamps.add(path, *stamp)});
  }
  if (listing.files.empty()) {
    return Status(StatusCode::FailedPrecondition,
                  to_text(root) + " holds no pages. A mirror has them at HOST/PATH.md or .json.");
  }
  listing.stamp = stamps.joined();
  return listing;
}

const Result<corpus::Folder>& KeptFolder::current() {
  // The stamp is taken before the catalogs are read, so that no later change is missed.
  std::string stamp = stamps_of_catalogs(root_).joined();
  if (!folder_ || stamp.empty() || stamp != stamp_) {
    folder_ = corpus::Folder::open(root_);
    stamp_ = std::move(stamp);
  }
  return folder_;
}

Result<Document> page_at(const corpus::Folder& folder, const std::string& path) {
  const std::optional<std::string> name = corpus::name_at(path, corpus::page_extension_of(path));
  if (!name || !is_on_a_host(path)) {
    return Status(StatusCode::NotFound, "Its file does not lie where a mirror keeps a page.");
  }
  if (passes_a_link(folder.root(), path)) {
    return Status(StatusCode::NotFound, "A symbolic link leads to its file.");
  }
  Result<Document> page = folder.read(path);
  if (!page && !is_file(folder, path)) return Status(StatusCode::NotFound, "Its file is gone.");
  if (!page) return page;
  page->name = *name;
  if (page->title.empty()) page->title = title_in(page->content);
  corpus::fill_in(*page);
  return page;
}

Result<Document> page_named(const corpus::Folder& folder, const std::string& name) {
  for (const std::string_view extension : corpus::page_extensions) {
    const std::string path = corpus::path_of(name, extension);
    if (!is_file(folder, path)) continue;
    Result<Document> page = page_at(folder, path);
    if (!page) return not_in_mirror(name, ' ' + page.status().message());
    return page;
  }
  return not_in_mirror(name);
}

}  // namespace devknowledge::mirror
