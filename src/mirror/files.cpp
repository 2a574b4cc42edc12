#include "files.hpp"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>

#include "devknowledge/utf8.hpp"
#include "platform/symbolic_links.hpp"
#include "text/lines.hpp"

namespace devknowledge::mirror {

Status cannot_write(const fs::path& path, const std::string& reason) {
  return {StatusCode::FailedPrecondition, "Cannot write " + to_text(path) + ": " + reason + '.'};
}

Status cannot_write(const fs::path& path, std::error_code error) {
  bool full = error == std::errc::no_space_on_device;
#ifdef EDQUOT
  full = full || error.value() == EDQUOT;
#endif
  const Status status = cannot_write(path, error.message());
  return full ? Status(StatusCode::DataLoss, status.message()) : status;
}

bool is_same_text(std::string_view a, std::string_view b) {
  return a == b || with_line_feeds(without_bom(a)) == with_line_feeds(without_bom(b));
}

Status make_ignored_folder(const fs::path& path) {
  for (const fs::path& folder : {path.parent_path(), path}) {
    if (is_link(folder)) return cannot_write(folder, "it is a symbolic link");
  }
  std::error_code error;
  fs::create_directories(path, error);
  if (error) return cannot_write(path, error);
  const fs::path rules = path / ".gitignore";
  return read_file(rules) == "*\n" ? Status() : replace_file(rules, "*\n", path);
}

// Not synced, which would take many times longer than the rest of a mirror. The next run mends what
// a power cut leaves.
Status replace_file(const fs::path& path, std::string_view text, const fs::path& drafts) {
  thread_local std::mt19937_64 random{std::random_device()()};
  const fs::path draft = drafts / ("draft-" + std::to_string(random()));
  std::ofstream file(draft, std::ios::binary);
  file << text;
  file.close();
  std::error_code error;
  if (file) {
    fs::rename(draft, path, error);
  } else {
    error.assign(errno != 0 ? errno : EIO, std::generic_category());
  }
  if (!error) return {};
  std::error_code ignored;
  fs::remove(draft, ignored);
  return cannot_write(path, error);
}

}  // namespace devknowledge::mirror
