#include "files.hpp"

#include <cerrno>
#include <fstream>
#include <random>
#include <thread>

#include "devknowledge/utf8.hpp"
#include "platform/symbolic_links.hpp"
#include "text/lines.hpp"

namespace devknowledge::mirror {
namespace {

// Windows does not replace a file while a reader has it open.
#ifdef _WIN32
constexpr int tries_to_replace = 100;
#else
constexpr int tries_to_replace = 1;
#endif

std::error_code move_into_place(const fs::path& draft, const fs::path& path) {
  for (int tries = 1;; ++tries) {
    std::error_code error;
    fs::rename(draft, path, error);
    if (!error || tries >= tries_to_replace) return error;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

}  // namespace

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
    error = move_into_place(draft, path);
  } else {
    error.assign(errno != 0 ? errno : EIO, std::generic_category());
  }
  if (!error) return {};
  std::error_code ignored;
  fs::remove(draft, ignored);
  return cannot_write(path, error);
}

}  // namespace devknowledge::mirror
