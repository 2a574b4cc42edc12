#include "paths.hpp"

#include <array>
#include <cstdio>

#ifdef _WIN32
#include <regex>
#endif

#include "devknowledge/names.hpp"
#include "devknowledge/utf8.hpp"

namespace devknowledge::corpus {
namespace {

bool is_plain(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= ' ' && byte != 0x7f &&
         std::string_view("%\\:*?\"<>|").find(c) == std::string::npos;
}

#ifdef _WIN32
// Windows takes "aux" and "aux.md" for a device, and drops a final dot or space.
bool is_changed_by_system(std::string_view segment, std::size_t index) {
  static const std::regex device("(con|prn|aux|nul|(com|lpt)[0-9]) *", std::regex::icase);
  if (index + 1 == segment.size() && (segment.back() == '.' || segment.back() == ' ')) return true;
  return index == 0 && std::regex_match(std::string(segment.substr(0, segment.find('.'))), device);
}
#else
bool is_changed_by_system(std::string_view /*segment*/, std::size_t /*index*/) { return false; }
#endif

std::string percent_escape(char c) {
  std::array<char, 4> escape{};
  std::snprintf(escape.data(), escape.size(), "%%%02X", static_cast<unsigned char>(c));
  return escape.data();
}

// Percent-escapes a segment of a name, as one entry of a folder or, if it is too long, as several.
// No escape ends in '%', which marks an empty segment and an entry that the next one continues.
std::string escape_segment(std::string_view segment, std::size_t risky_dot) {
  std::string path;
  std::string entry = segment.empty() ? "%" : "";
  for (std::size_t i = 0; i < segment.size(); ++i) {
    const char c = segment[i];
    const bool inside_character = (static_cast<unsigned char>(c) & 0xc0U) == 0x80;
    // An entry may have 255 bytes. It ends between characters, unless the text is not UTF-8.
    const std::size_t full_size = inside_character ? 240 : 230;
    if (entry.size() >= full_size) {
      path += entry + "%/";
      entry.clear();
    }
    const bool plain = is_plain(c) && i != risky_dot && !(c == '.' && entry.empty()) &&
                       !is_changed_by_system(segment, i);
    if (plain) {
      entry += c;
    } else {
      entry += percent_escape(c);
    }
  }
  return path + entry;
}

}  // namespace

std::string path_of(std::string_view name, std::string_view extension) {
  if (name.starts_with("documents/")) name.remove_prefix(name.find('/') + 1);
  std::string path;
  for (std::size_t slash = name.find('/'); slash != name.npos; slash = name.find('/')) {
    // The folder for "a.md/b" must not take the place of the file for "a".
    const std::string_view folder = name.substr(0, slash);
    const std::size_t risky_dot = folder.ends_with(extension) ? folder.rfind('.') : folder.npos;
    path += escape_segment(folder, risky_dot) + '/';
    name.remove_prefix(slash + 1);
  }
  return path + escape_segment(name, name.npos).append(extension);
}

std::optional<std::string> name_at(std::string_view path, std::string_view extension) {
  if (!path.ends_with(extension)) return std::nullopt;
  std::string escaped = "documents/";
  for (std::string_view rest = path.substr(0, path.size() - extension.size()); !rest.empty();) {
    const std::string_view entry = rest.substr(0, rest.find('/'));
    const bool is_last = entry.size() == rest.size();
    const bool is_marked = entry.ends_with('%');
    escaped += entry.substr(0, entry.size() - (is_marked ? 1 : 0));
    if (!is_last && (!is_marked || entry.size() == 1)) escaped += '/';
    rest.remove_prefix(entry.size() + (is_last ? 0 : 1));
  }
  std::string name = percent_decoded(escaped);
  if (path_of(name, extension) != path || !document_name(name)) return std::nullopt;
  return name;
}

}  // namespace devknowledge::corpus
