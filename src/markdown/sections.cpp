// Finding a section by name, and listing them.
#include <algorithm>
#include <set>

#include "anchors.hpp"
#include "devknowledge/utf8.hpp"
#include "languages.hpp"
#include "words.hpp"

namespace devknowledge::markdown {
namespace {

using Headings = std::vector<std::size_t>;

template <class Accept>
Headings headings_where(const Structure& page, Accept accept) {
  Headings found;
  for (std::size_t index = 0; index < page.headings.size(); ++index) {
    if (accept(index)) found.push_back(index);
  }
  return found;
}

// "C", "C#" and "C++" are three titles.
std::string title_spelling(std::string_view title, std::string_view signs = "#+") {
  title.remove_prefix(std::min(title.find_first_not_of("# "), title.size()));
  const std::string letters = spelling(title, signs);
  return letters.empty() ? std::string(title) : letters;
}

// Whether the headings above `index` have these titles, in this order, perhaps among others.
bool is_under(const Structure& page, std::size_t index, const std::vector<std::string>& steps) {
  std::size_t left = steps.size();
  for (auto up = page.headings[index].parent; up && left > 0; up = page.headings[*up].parent) {
    if (title_spelling(page.sections[*up].title) == steps[left - 1]) --left;
  }
  return left == 0;
}

// The strictest reading of `name` that matches anything decides.
Headings by_title(const Structure& page, std::string_view name) {
  const auto title = [&page](std::size_t index) -> auto& { return page.sections[index].title; };
  Headings found = headings_where(page, [&](std::size_t index) { return title(index) == name; });
  if (!found.empty()) return found;
  std::vector<std::string> steps;
  for (std::size_t at = name.find(" > "); at != name.npos; at = name.find(" > ")) {
    steps.push_back(title_spelling(name.substr(0, at)));
    name.remove_prefix(at + 3);
  }
  for (const std::string_view signs : {"#+!<>=", "#+"}) {
    const std::string last = title_spelling(name, signs);
    found = headings_where(page, [&](std::size_t index) {
      return title_spelling(title(index), signs) == last && is_under(page, index, steps);
    });
    if (!found.empty()) return found;
  }
  const std::string_view language = language_spelled(name);
  return headings_where(page, [&](std::size_t index) {
    const std::optional<Tab>& tab = page.headings[index].tab;
    return tab && !language.empty() && tab->language == language && is_under(page, index, steps);
  });
}

std::string in_quotes(std::string_view text) {
  return '"' + std::string(utf8_prefix(as_utf8(std::string(text)), 120)) + '"';
}

Status ambiguous(const Structure& page, std::string_view name, const Headings& found) {
  constexpr std::size_t most_listed = 8;
  std::string message = std::to_string(found.size()) + " headings match " + in_quotes(name) +
                        ". Name one, or read from its offset: ";
  for (std::size_t i = 0; i < std::min(found.size(), most_listed); ++i) {
    const Heading& heading = page.headings[found[i]];
    const Section& section = page.sections[found[i]];
    const std::string parent = heading.parent ? page.sections[*heading.parent].title + " > " : "";
    const bool tells_apart = by_title(page, parent + section.title).size() == 1;
    message += i > 0 ? ", " : "";
    message += in_quotes(tells_apart ? parent + section.title : '#' + heading.anchor);
    message += " at offset " + std::to_string(section.begin);
  }
  return {StatusCode::InvalidArgument, message + (found.size() > most_listed ? ", ..." : ".")};
}

std::size_t depth_of(const Structure& page, std::size_t index) {
  return static_cast<std::size_t>(page.blocks[page.headings[index].block].level);
}

std::string outline_line(const Structure& page, std::size_t index) {
  const Section& section = page.sections[index];
  const std::size_t kilobytes = (section.end - section.begin + 500) / 1000;
  const std::string size = kilobytes < 2 ? "" : " (" + std::to_string(kilobytes) + " KB)";
  return std::string(2 * (depth_of(page, index) - 1), ' ') + "- " + section.title + size + '\n';
}

// A line with each label once.
std::string tabs_line(const Structure& page) {
  std::set<std::string_view> named;
  std::string labels;
  for (std::size_t index = 0; index < page.headings.size(); ++index) {
    const std::string& label = page.sections[index].title;
    if (page.headings[index].tab && named.insert(label).second) {
      labels += (labels.empty() ? "" : ", ") + label;
    }
  }
  return labels.empty() ? "" : "Tabs of samples: " + labels + '\n';
}

std::string omission(std::size_t count) {
  return count == 0 ? "" : "[... " + std::to_string(count) + " more headings ...]\n";
}

std::string list_within(const Structure& page, Headings shown, std::size_t max_bytes) {
  const std::size_t total = shown.size();
  constexpr std::size_t max_depth = 8;  // Six levels of headings, and two of tabs.
  for (std::size_t depth = max_depth;; --depth) {
    std::string text;
    for (const std::size_t index : shown) text += outline_line(page, index);
    const auto fits = [&] {
      return text.size() + omission(total - shown.size()).size() <= max_bytes;
    };
    // A list of the one heading that holds the whole page would say nothing.
    const auto is_deepest = [&](std::size_t index) { return depth_of(page, index) >= depth; };
    const auto deepest =
        static_cast<std::size_t>(std::count_if(shown.begin(), shown.end(), is_deepest));
    if (!fits() && shown.size() - deepest > 1) {
      std::erase_if(shown, is_deepest);
      continue;
    }
    for (; !fits() && !shown.empty(); shown.pop_back()) {
      text.resize(text.size() - outline_line(page, shown.back()).size());
    }
    return fits() ? text + omission(total - shown.size()) : "";
  }
}

}  // namespace

std::string fragment_of(std::string_view url) {
  // What follows ":~:" tells a browser which text to mark.
  url = url.substr(0, url.find(":~:"));
  const std::size_t hash = url.find('#');
  return hash == url.npos || hash + 1 == url.size() ? "" : std::string(url.substr(hash));
}

Result<Section> Page::find(std::string_view name) const {
  const Structure& page = *structure_;
  if (const std::optional<std::string_view> fragment = fragment_in(name)) {
    name.remove_prefix(name.size() - fragment->size() - 1);
    if (const auto offset = follow_fragment(page, *fragment)) {
      if (const auto index = page.owner_at(*offset)) return page.sections[*index];
      return Section{.end = page.text.size()};
    }
  } else if (const Headings found = by_title(page, name); !found.empty()) {
    if (found.size() > 1) return ambiguous(page, name, found);
    return page.sections[found.front()];
  }
  return Status(StatusCode::NotFound, "No heading matches " + in_quotes(name) + '.');
}

std::string Page::outline(std::size_t max_bytes, OutlineTabs tabs) const {
  const Structure& page = *structure_;
  const bool nests_tabs = tabs == OutlineTabs::Nested;
  const Headings all = headings_where(
      page, [&](std::size_t index) { return nests_tabs || !page.headings[index].tab; });
  std::string last_line = nests_tabs ? "" : tabs_line(page);
  if (last_line.size() > max_bytes / 3) last_line.clear();
  return list_within(page, all, max_bytes - last_line.size()) + last_line;
}

}  // namespace devknowledge::markdown
