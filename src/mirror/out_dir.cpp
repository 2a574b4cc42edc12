#include "out_dir.hpp"

#include "corpus/paths.hpp"
#include "platform/symbolic_links.hpp"

namespace devknowledge::mirror {

Status OutDir::begin_run() const { return make_ignored_folder(run_folder()); }

void OutDir::end_run() const {
  std::error_code ignored;
  fs::remove_all(run_folder(), ignored);
}

std::vector<std::string> OutDir::names() const {
  std::vector<std::string> found;
  std::error_code error;
  const auto options = fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry(root_, options, error), end; entry != end;
       entry.increment(error)) {
    const bool hidden = to_text(entry->path().filename()).starts_with('.');
    if (hidden || is_link(entry->path())) entry.disable_recursion_pending();
    const std::string path = to_text(entry->path().lexically_relative(root_));
    if (auto name = corpus::name_at(path, extension_of(form_))) found.push_back(std::move(*name));
  }
  return found;
}

bool OutDir::has(const std::string& name) {
  std::error_code ignored;
  fs::path path = root_;
  for (const fs::path& entry : relative_path(name)) {
    path /= entry;
    if (!is_listed(path) || is_link(path)) return false;
  }
  return fs::is_regular_file(path, ignored);
}

std::optional<std::string> OutDir::read(const std::string& name) {
  return has(name) ? read_file(root_ / relative_path(name)) : std::nullopt;
}

Result<SavedFile> OutDir::save(const std::string& name, const Document& page) {
  const std::optional<std::string> file = read(name);
  if (file && overwrite_ == Overwrite::Never) return SavedFile{Change::Unchanged, *file};
  Result<std::string> text =
      updated_file(file, narrowed(page, form_), form_, overwrite_ == Overwrite::Always);
  if (!text) return text.status();
  if (*text == file) return SavedFile{Change::Unchanged, std::move(*text)};
  if (Status status = write(name, *text); !status.ok()) return status;
  return SavedFile{file ? Change::Changed : Change::Added, std::move(*text)};
}

Status OutDir::remove(const std::string& name) {
  if (!has(name)) return {};
  std::error_code error;
  fs::path path = relative_path(name);
  if (!fs::remove(root_ / path, error)) return cannot_write(root_ / path, error);
  do {
    listings_[(root_ / path).parent_path().native()].erase(path.filename().native());
    path = path.parent_path();
  } while (!path.empty() && fs::remove(root_ / path, error));
  return {};
}

fs::path OutDir::relative_path(const std::string& name) const {
  return to_path(corpus::path_of(name, extension_of(form_)));
}

Status OutDir::write(const std::string& name, const std::string& text) {
  const fs::path relative = relative_path(name);
  fs::path path = root_;
  for (const fs::path& entry : relative.parent_path()) {
    path /= entry;
    if (Status status = check_own(path); !status.ok()) return status;
    std::error_code error;
    fs::create_directory(path, error);
    if (error) return cannot_write(path, error);
    listings_[path.parent_path().native()].insert(entry.native());
  }
  path /= relative.filename();
  Status status = check_own(path);
  if (status.ok()) status = replace_file(path, text, run_folder());
  if (status.ok()) listings_[path.parent_path().native()].insert(path.filename().native());
  return status;
}

bool OutDir::is_listed(const fs::path& path) {
  const auto [listing, is_new] = listings_.try_emplace(path.parent_path().native());
  if (is_new) {
    std::error_code error;
    for (fs::directory_iterator entry(path.parent_path(), error), end; entry != end;
         entry.increment(error)) {
      listing->second.insert(entry->path().filename().native());
    }
  }
  return listing->second.contains(path.filename().native());
}

// Fails if `path` leads somewhere else: through a link, or to an entry spelled another way.
Status OutDir::check_own(const fs::path& path) {
  std::error_code ignored;
  if (is_link(path)) return cannot_write(path, "it is a symbolic link");
  if (is_listed(path) || !fs::exists(path, ignored)) return {};
  listings_.erase(path.parent_path().native());
  if (is_listed(path)) return {};
  constexpr std::size_t windows_limit = 260;
  if (fs::absolute(path, ignored).native().size() >= windows_limit) {
    return cannot_write(path, "the path is too long for Windows, or is taken for another page's");
  }
  return cannot_write(path, "this file system does not tell it from another page's name");
}

}  // namespace devknowledge::mirror
