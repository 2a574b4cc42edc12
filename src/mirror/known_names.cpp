#include "known_names.hpp"
#include "devknowledge/utf8.hpp"
#include "text/lines.hpp"

#include <algorithm>

namespace devknowledge::mirror {
namespace {

constexpr std::string_view first_line = "devknowledge mirror 1";
constexpr std::string_view name_prefix = "documents/";
// Not seven, or a job that runs each Monday would always check the same names.
constexpr unsigned days_in_cycle = 6;

// Markdown and JSON files may share a folder.
fs::path names_file(const OutDir& folder) {
  return folder.own_folder() / (folder.form().json ? "json-names" : "names");
}

// The same on every machine, unlike std::hash.
unsigned day_in_cycle(const std::string& name) {
  unsigned sum = 0;
  for (const char c : name) sum = (sum * 31 + static_cast<unsigned char>(c)) % 65521;
  return sum % days_in_cycle;
}

}  // namespace

Result<KnownNames> KnownNames::load(const OutDir& folder) {
  const fs::path path = names_file(folder);
  const std::string text = read_file(path).value_or("");
  KnownNames known;
  if (text.empty()) return known;
  const auto refuse = [&path](const std::string& problem) {
    return Status(StatusCode::FailedPrecondition, to_text(path) + problem);
  };
  std::string_view rest = without_bom(text);
  if (take_line(rest) != first_line) {
    return refuse(" does not start with \"" + std::string(first_line) +
                  "\". Use a later devknowledge, or delete that file.");
  }
  for (std::size_t number = 2; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (line.empty()) continue;
    const bool is_page = line.starts_with("page ");
    if (!is_page && !line.starts_with("dead ")) {
      return refuse(" is damaged at line " + std::to_string(number) + ". Mend it, or delete it.");
    }
    (is_page ? known.pages : known.dead).insert(std::string(name_prefix).append(line.substr(5)));
  }
  std::error_code ignored;
  known.since_last_run_ = std::chrono::floor<std::chrono::days>(fs::file_time_type::clock::now() -
                                                                fs::last_write_time(path, ignored));
  return known;
}

// Written even if it is the same, as its time tells the next run which days were missed.
Status KnownNames::save(const OutDir& folder) const {
  const fs::path path = names_file(folder);
  std::error_code ignored;
  if (pages.empty() && dead.empty() && !fs::exists(path, ignored)) return {};
  std::string text = std::string(first_line) + '\n';
  for (const std::string& name : pages) text += "page " + name.substr(name_prefix.size()) + '\n';
  for (const std::string& name : dead) text += "dead " + name.substr(name_prefix.size()) + '\n';
  return replace_file(path, text, folder.run_folder());
}

bool KnownNames::is_due(const std::string& name, Timestamp now) const {
  const auto today = std::chrono::floor<std::chrono::days>(now).time_since_epoch().count();
  const unsigned days_ago =
      (static_cast<unsigned>(today) + days_in_cycle - day_in_cycle(name)) % days_in_cycle;
  return std::chrono::days(days_ago) < std::max(since_last_run_, std::chrono::days(1));
}

}  // namespace devknowledge::mirror
