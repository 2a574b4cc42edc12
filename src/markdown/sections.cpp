// Finding a section by name, and listing them.
#include <algorithm>

#include "devknowledge/names.hpp"
#include "devknowledge/utf8.hpp"
#include "structure.hpp"
#include "words.hpp"

namespace devknowledge::markdown {
namespace {

using Path = std::vector<const Section*>;  // From the top down.

// The letters and digits, and any of `signs`.
std::string spelling(std::string_view text, std::string_view signs = {}) {
  std::string result;
  for (const char c : text) {
    if (is_word_byte(c) || signs.find(c) != signs.npos) result += as_small(c);
  }
  return result;
}

// "C", "C#" and "C++" are three titles.
std::string title_spelling(std::string_view title) {
  title.remove_prefix(std::min(title.find_first_not_of("# "), title.size()));
  const std::string letters = spelling(title, "#+");
  return letters.empty() ? std::string(title) : letters;
}

template <class Accept>
std::vector<Path> paths_where(const std::vector<Section>& sections, Accept accept) {
  std::vector<Path> found;
  Path path;
  for (const Section& section : sections) {
    while (!path.empty() && path.back()->level >= section.level) path.pop_back();
    path.push_back(&section);
    if (accept(path)) found.push_back(path);
  }
  return found;
}

// An empty tag on the line before a heading is an anchor for it.
std::string_view heading_with_anchors(const Structure& page, const Section& section) {
  const auto heading = std::partition_point(
      page.blocks.begin(), page.blocks.end(),
      [&section](const Block& block) { return block.span.begin < section.begin; });
  Span span = heading->span;
  if (heading != page.blocks.begin() &&
      page.text_of((heading - 1)->span).starts_with("<span id=")) {
    span.begin = (heading - 1)->span.begin;
  }
  return page.text_of(span);
}

// An anchor that the heading declares comes before one that its title spells.
std::vector<Path> by_fragment(const Structure& page, const std::string& fragment) {
  const std::string in_braces = '#' + fragment + '}';
  const std::string in_tag = "=\"" + fragment + '"';
  std::vector<Path> declared = paths_where(page.sections, [&](const Path& path) {
    const std::string_view line = heading_with_anchors(page, *path.back());
    return line.find(in_braces) != line.npos || line.find(in_tag) != line.npos;
  });
  if (!declared.empty()) return declared;
  const std::string wanted = spelling(fragment);
  return paths_where(page.sections, [&](const Path& path) {
    return !wanted.empty() && spelling(path.back()->title) == wanted;
  });
}

std::vector<Path> by_title(const Structure& page, std::string_view name) {
  std::vector<Path> exact =
      paths_where(page.sections, [name](const Path& path) { return path.back()->title == name; });
  if (!exact.empty()) return exact;
  std::vector<std::string> steps;
  std::string_view rest = name;
  for (std::size_t at = rest.find(" > "); at != rest.npos; at = rest.find(" > ")) {
    steps.push_back(title_spelling(rest.substr(0, at)));
    rest.remove_prefix(at + 3);
  }
  const std::string last = title_spelling(rest);
  return paths_where(page.sections, [&](const Path& path) {
    if (title_spelling(path.back()->title) != last) return false;
    std::size_t matched = 0;
    for (std::size_t i = 0; i + 1 < path.size() && matched < steps.size(); ++i) {
      if (title_spelling(path[i]->title) == steps[matched]) ++matched;
    }
    return matched == steps.size();
  });
}

std::string in_quotes(std::string_view text) {
  return '"' + std::string(utf8_prefix(as_utf8(std::string(text)), 120)) + '"';
}

Status ambiguous(std::string_view name, const std::vector<Path>& paths) {
  constexpr std::size_t most_listed = 8;
  std::string message = std::to_string(paths.size()) + " headings match " + in_quotes(name) +
                        ". Name one, or read from its offset: ";
  for (std::size_t i = 0; i < std::min(paths.size(), most_listed); ++i) {
    const Path& path = paths[i];
    const std::string parent = path.size() > 1 ? path[path.size() - 2]->title + " > " : "";
    message += (i > 0 ? ", " : "") + in_quotes(parent + path.back()->title) + " at offset " +
               std::to_string(path.back()->begin);
  }
  return {StatusCode::InvalidArgument, message + (paths.size() > most_listed ? ", ..." : ".")};
}

std::string outline_line(const Path& path) {
  const std::size_t kilobytes = (path.back()->end - path.back()->begin + 500) / 1000;
  const std::string size = kilobytes < 2 ? "" : " (" + std::to_string(kilobytes) + " KB)";
  return std::string(2 * (path.size() - 1), ' ') + "- " + path.back()->title + size + '\n';
}

std::string omission(std::size_t count) {
  return count == 0 ? "" : "[... " + std::to_string(count) + " more headings ...]\n";
}

}  // namespace

std::string fragment_of(std::string_view url) {
  // What follows ":~:" tells a browser which text to mark.
  url = url.substr(0, url.find(":~:"));
  const std::size_t hash = url.find('#');
  return hash == url.npos || hash + 1 == url.size() ? "" : std::string(url.substr(hash));
}

Result<Section> Page::find(std::string_view name) const {
  const bool is_url = name.starts_with("https://") || name.starts_with("http://");
  const std::size_t hash = name.find('#');
  const bool is_fragment =
      hash != name.npos && (is_url || hash == 0) && name.find(' ') == name.npos;
  const std::vector<Path> paths =
      is_fragment ? by_fragment(*structure_, percent_decoded(name.substr(hash + 1)))
                  : by_title(*structure_, name);
  if (is_fragment) name.remove_prefix(hash);
  if (paths.size() > 1) return ambiguous(name, paths);
  if (paths.empty()) {
    return Status(StatusCode::NotFound, "No heading matches " + in_quotes(name) + '.');
  }
  return *paths.front().back();
}

std::string Page::outline(std::size_t max_bytes) const {
  const std::size_t total = sections().size();
  for (std::size_t depth = 6;; --depth) {
    const std::vector<Path> paths =
        paths_where(sections(), [depth](const Path& path) { return path.size() <= depth; });
    std::string text;
    for (const Path& path : paths) text += outline_line(path);
    std::size_t listed = paths.size();
    const auto fits = [&] { return text.size() + omission(total - listed).size() <= max_bytes; };
    // A list of the one heading that holds the whole page would say nothing.
    const auto above = std::count_if(paths.begin(), paths.end(),
                                     [depth](const Path& path) { return path.size() < depth; });
    if (!fits() && above > 1) continue;
    while (!fits() && listed > 0) {
      --listed;
      text.resize(text.size() - outline_line(paths[listed]).size());
    }
    return fits() ? text + omission(total - listed) : "";
  }
}

}  // namespace devknowledge::markdown
