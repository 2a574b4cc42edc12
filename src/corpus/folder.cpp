#include "folder.hpp"

#include <algorithm>
#include <utility>

#include "devknowledge/json.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/settings.hpp"
#include "page_text.hpp"
#include "paths.hpp"

namespace devknowledge::corpus {
namespace {

namespace fs = std::filesystem;

bool is_json_path(std::string_view path) {
  return detail::lower(page_extension_of(path)) == ".json";
}

// A file that someone wrote by hand may have a path that no mirror would give it.
std::string name_for(std::string_view path) {
  const std::string_view extension = page_extension_of(path);
  const std::string_view address = path.substr(0, path.size() - extension.size());
  return name_at(path, extension).value_or("documents/" + std::string(address));
}

std::vector<std::string> walk(const fs::path& root, bool (*is_wanted)(std::string_view path),
                              std::error_code& error) {
  const fs::path top = root / "";
  const std::size_t top_size = to_text(top).size();
  std::vector<std::string> paths;
  for (fs::recursive_directory_iterator entry(top, error), end; !error && entry != end;
       entry.increment(error)) {
    std::string path = to_text(entry->path()).substr(top_size);
    const std::size_t file_name = path.rfind('/') + 1;
    std::error_code ignored;
    if (path[file_name] == '.' || (is_wanted != nullptr && !is_wanted(path))) {
      entry.disable_recursion_pending();
    } else if (!page_extension_of(path).empty() && entry->is_regular_file(ignored)) {
      paths.push_back(std::move(path));
    }
  }
  return paths;
}

// Whether its page has a file with an earlier extension.
bool has_earlier_twin(const std::string& path, const std::vector<std::string>& sorted) {
  const std::string_view own = page_extension_of(path);
  for (const std::string_view extension : page_extensions) {
    if (extension == own) break;
    const std::string twin = path.substr(0, path.size() - own.size()).append(extension);
    if (std::binary_search(sorted.begin(), sorted.end(), twin)) return true;
  }
  return false;
}

// Other programs keep JSON in folders too.
Result<Document> from_json_file(const std::string& text) {
  Result<Document> page = from_json<Document>(text);
  if (page && (page->name.starts_with("documents/") || !page->content.empty())) return page;
  return Status(StatusCode::NotFound, "The file does not hold a page as JSON.");
}

Result<Document> page_in(std::string_view path, std::string text, bool is_saved_by_mirror) {
  if (is_json_path(path)) return from_json_file(text);
  if (is_saved_by_mirror) return from_saved_markdown(std::move(text));
  return from_markdown(text);
}

void add_missing_fields(const Document& known, Document& page) {
  if (page.uri.empty()) page.uri = known.uri;
  if (page.title.empty()) page.title = known.title;
  if (page.description.empty()) page.description = known.description;
  if (page.update_time == Timestamp()) page.update_time = known.update_time;
}

}  // namespace

std::string_view page_extension_of(std::string_view path) {
  for (const std::string_view extension : page_extensions) {
    if (path.ends_with(extension)) return extension;
  }
  return {};
}

Result<std::vector<std::string>> page_paths(const fs::path& root,
                                            bool (*is_wanted)(std::string_view path)) {
  std::error_code error;
  std::vector<std::string> paths = walk(root, is_wanted, error);
  // A run may prune a folder just as the walk is about to enter it.
  for (int tries = 1; tries < 5 && error == std::errc::no_such_file_or_directory; ++tries) {
    paths = walk(root, is_wanted, error);
  }
  if (error) return Status(StatusCode::PermissionDenied, to_text(root) + ": " + error.message());
  std::sort(paths.begin(), paths.end());
  std::vector<std::string> kept;
  for (const std::string& path : paths) {
    if (!has_earlier_twin(path, paths)) kept.push_back(path);
  }
  return kept;
}

fs::path catalog_path(const fs::path& root, bool json) {
  return root / ".devknowledge" / (json ? "json-names" : "names");
}

Result<Folder> Folder::open(fs::path root) {
  Result<Catalog> markdown = Catalog::load(catalog_path(root, false));
  if (!markdown) return markdown.status();
  Result<Catalog> json = Catalog::load(catalog_path(root, true));
  if (!json) return json.status();
  Folder folder;
  folder.root_ = std::move(root);
  folder.markdown_ = std::move(*markdown);
  folder.json_ = std::move(*json);
  return folder;
}

std::string_view Folder::catalog_entry(const std::string& path) const {
  const auto& pages = (is_json_path(path) ? json_ : markdown_).pages;
  const auto found = pages.find(name_for(path));
  return found == pages.end() ? std::string_view() : found->second;
}

Result<Document> Folder::read(const std::string& path) const {
  Result<std::string> text = read_text(root_ / to_path(path));
  if (!text) return text.status();
  const std::string name = name_for(path);
  const Catalog& catalog = is_json_path(path) ? json_ : markdown_;
  Result<Document> page = page_in(path, std::move(*text), catalog.pages.contains(name));
  if (page) add_missing_fields(catalog.fields_of(name), *page);
  return named(std::move(page), name);
}

}  // namespace devknowledge::corpus
