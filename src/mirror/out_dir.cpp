#include "out_dir.hpp"

#include "corpus/paths.hpp"
#include "platform/symbolic_links.hpp"

namespace devknowledge::mirror {
namespace {

Status cannot_list(const fs::path& folder, std::error_code error) {
  return {StatusCode::FailedPrecondition,
          "Cannot list the files in " + to_text(folder) + ": " + error.message() + '.'};
}

// What is no folder has no entries.
Result<std::set<fs::path::string_type>> entries_of(const fs::path& folder) {
  std::set<fs::path::string_type> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    entries.insert(entry->path().filename().native());
  }
  std::error_code ignored;
  if (error && fs::is_directory(folder, ignored)) return cannot_list(folder, error);
  return entries;
}

// Why the file system finds something at `path` that the folder's listing lacks.
Status unlisted_error(const fs::path& path) {
#ifdef _WIN32
  // Past this length, a listing may lack entries and still report no error.
  constexpr std::size_t longest_path = 259;
  std::error_code ignored;
  if (fs::absolute(path, ignored).native().size() > longest_path) {
    return cannot_list(path.parent_path(), std::make_error_code(std::errc::filename_too_long));
  }
#endif
  return cannot_write(path, "this file system does not tell it from another page's name");
}

}  // namespace

Status OutDir::begin_run() const { return make_ignored_folder(run_folder()); }

void OutDir::end_run() const {
  std::error_code ignored;
  fs::remove_all(run_folder(), ignored);
}

OutDir::Names OutDir::names() const {
  Names names;
  std::error_code error;
  const auto options = fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry(root_, options, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    const bool hidden = to_text(entry->path().filename()).starts_with('.');
    if (hidden || (entry->is_directory(ignored) && is_link(entry->path()))) {
      entry.disable_recursion_pending();
    }
    const std::string path = to_text(entry->path().lexically_relative(root_));
    if (auto name = corpus::name_at(path, extension_of(form_))) {
      names.found.push_back(std::move(*name));
    }
  }
  if (error) names.status = cannot_list(root_, error);
  return names;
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
    add_to_listing(path);
  }
  path /= relative.filename();
  Status status = check_own(path);
  if (status.ok()) status = replace_file(path, text, run_folder());
  if (status.ok()) add_to_listing(path);
  return status;
}

Result<bool> OutDir::look_for(const std::string& name) {
  fs::path path = root_;
  for (const fs::path& entry : relative_path(name)) {
    path /= entry;
    const Result<bool> listed = is_listed(path);
    if (!listed) return listed.status();
    if (!*listed || is_link(path)) return false;
  }
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

Result<bool> OutDir::is_listed(const fs::path& path) {
  const fs::path folder = path.parent_path();
  auto listing = listings_.find(folder.native());
  if (listing == listings_.end()) {
    auto entries = entries_of(folder);
    if (!entries) return entries.status();
    listing = listings_.emplace(folder.native(), std::move(*entries)).first;
  }
  return listing->second.contains(path.filename().native());
}

void OutDir::add_to_listing(const fs::path& path) {
  listings_[path.parent_path().native()].insert(path.filename().native());
}

// Fails if `path` may lead somewhere else: through a link, or to an entry spelled another way.
Status OutDir::check_own(const fs::path& path) {
  if (is_link(path)) return cannot_write(path, "it is a symbolic link");
  Result<bool> listed = is_listed(path);
  std::error_code ignored;
  if (!listed || *listed || !fs::exists(path, ignored)) return listed.status();
  // Another program may have made it since the folder was listed.
  listings_.erase(path.parent_path().native());
  listed = is_listed(path);
  if (!listed || *listed) return listed.status();
  return unlisted_error(path);
}

}  // namespace devknowledge::mirror
