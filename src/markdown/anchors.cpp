#include "anchors.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "devknowledge/names.hpp"
#include "devknowledge/utf8.hpp"
#include "entities.hpp"
#include "words.hpp"

namespace devknowledge::markdown {
namespace {

constexpr std::size_t max_anchor_bytes = 200;  // Of those that go into a link.

// The value of the attribute `name`, in any quotes or none.
std::string attribute_in(std::string_view tag, std::string_view name) {
  const auto same_letter = [](char a, char b) { return as_small(a) == b; };
  for (std::size_t at = tag.find('='); at != tag.npos; at = tag.find('=', at + 1)) {
    const std::string_view before = trimmed(tag.substr(0, at));
    if (before.size() <= name.size()) continue;
    const std::string_view key = before.substr(before.size() - name.size());
    // "data-id" is not "id". A colon opens a list such as "{:id=limits}".
    const char before_key = before[before.size() - name.size() - 1];
    if (before_key > ' ' && before_key != ':') continue;
    if (!std::equal(key.begin(), key.end(), name.begin(), same_letter)) continue;
    std::string_view value = trimmed(tag.substr(at + 1));
    const bool is_quoted = value.starts_with('"') || value.starts_with('\'');
    const std::string_view endings = is_quoted ? value.substr(0, 1) : " \t\r\n/}";
    value.remove_prefix(is_quoted ? 1 : 0);
    return decode_entities(value.substr(0, value.find_first_of(endings)));
  }
  return {};
}

bool holds_only_tags(std::string_view text) {
  for (text = trimmed(text); text.starts_with('<') && text.find('>') != text.npos;) {
    text = trimmed(text.substr(text.find('>') + 1));
  }
  return text.empty();
}

// As Google's sites make an id of a title: "What's next" gives "whats_next".
std::string slug_of(std::string_view title) {
  std::string slug;
  for (const std::string_view word : split(utf8_prefix(title, max_anchor_bytes), " ")) {
    const std::string letters = spelling(word, "-_");
    if (!slug.empty() && !letters.empty()) slug += '_';
    slug += letters;
  }
  return slug.empty() ? "section" : slug;
}

void move_anchors_to_headings(Structure& page) {
  auto anchor = page.anchors.begin();
  for (const Heading& heading : page.headings) {
    const Span line = page.blocks[heading.block].span;
    if (anchor == page.anchors.end()) return;
    if (anchor->offset >= line.end) continue;
    std::size_t first = heading.block;
    while (first > 0 && holds_only_tags(page.text_of(page.blocks[first - 1].span))) --first;
    for (; anchor != page.anchors.end() && anchor->offset < line.end; ++anchor) {
      if (anchor->offset >= page.blocks[first].span.begin) anchor->offset = line.begin;
    }
  }
}

// The start of the heading that has `number` others with the same spelling before it.
std::optional<std::size_t> heading_spelled(const Structure& page, std::string_view name,
                                           std::size_t number) {
  for (const std::string_view signs : {"#+", ""}) {
    const std::string wanted = spelling(name, signs);
    std::size_t seen = 0;
    for (const Section& section : page.sections) {
      if (wanted.empty() || spelling(section.title, signs) != wanted) continue;
      if (seen == number) return section.begin;
      ++seen;
    }
  }
  return std::nullopt;
}

// Guides call a title's second use "title_2". References call it "title_1", and GitHub "title-1".
std::optional<std::size_t> numbered_repeat(const Structure& page, std::string_view fragment) {
  const std::size_t mark = fragment.find_last_of("_-");
  if (mark == fragment.npos) return std::nullopt;
  std::size_t number = 0;
  const char* end = fragment.data() + fragment.size();
  if (std::from_chars(fragment.data() + mark + 1, end, number).ptr != end) return std::nullopt;
  if (number == 0) return std::nullopt;
  const bool counts_from_one = fragment[mark] == '_' && number > 1;
  return heading_spelled(page, fragment.substr(0, mark), counts_from_one ? number - 1 : number);
}

}  // namespace

std::vector<std::string> anchors_in_html(std::string_view html) {
  std::vector<std::string> names;
  if (html.find('=') == html.npos) return names;
  for (std::size_t at = html.find('<'); at != html.npos; at = html.find('<')) {
    html.remove_prefix(at + 1);
    const std::string_view tag = html.substr(0, html.find('>'));
    html.remove_prefix(tag.size());
    names.push_back(attribute_in(tag, "id"));
    if (tag.starts_with("a ") || tag.starts_with("A ")) names.push_back(attribute_in(tag, "name"));
  }
  std::erase(names, "");
  return names;
}

std::string take_anchor(std::string& title) {
  const std::size_t brace = title.rfind('{');
  if (!title.ends_with('}') || brace == title.npos) return {};
  const std::string attributes = title.substr(brace);
  const std::vector<std::string_view> words = split(attributes, "{:} ");
  const auto hash = std::find_if(words.begin(), words.end(), [](auto w) { return w[0] == '#'; });
  const bool is_list = attributes.starts_with("{:") || (!words.empty() && hash == words.begin());
  if (!is_list) return {};
  title = std::string(trimmed(std::string_view(title).substr(0, brace)));
  return hash != words.end() ? std::string(hash->substr(1)) : attribute_in(attributes, "id");
}

void name_headings(Structure& page) {
  move_anchors_to_headings(page);
  // The names in use, each with the last number that was tried after it.
  std::unordered_map<std::string, std::size_t> taken;
  for (const Anchor& anchor : page.anchors) {
    if (!taken.emplace(anchor.name, 1).second) continue;
    const std::optional<std::size_t> index = page.last_heading_at(anchor.offset);
    if (!index || page.sections[*index].begin != anchor.offset) continue;
    const bool is_plain = spelling(anchor.name, "-_.").size() == anchor.name.size();
    if (is_plain && anchor.name.size() <= max_anchor_bytes) {
      page.headings[*index].anchor = anchor.name;
    }
  }
  // Repeats are numbered last, so that a second "Step" does not take the name of "Step 2".
  std::vector<std::size_t> repeats;
  for (std::size_t index = 0; index < page.headings.size(); ++index) {
    std::string& anchor = page.headings[index].anchor;
    if (!anchor.empty()) continue;
    anchor = slug_of(page.sections[index].title);
    if (!taken.try_emplace(anchor, 1).second) repeats.push_back(index);
  }
  for (const std::size_t index : repeats) {
    Heading& heading = page.headings[index];
    const std::string slug = heading.anchor;
    std::size_t& number = taken[slug];
    do {
      ++number;
      // The repeats of a tab count from 1.
      heading.anchor = slug + '_' + std::to_string(heading.tab ? number - 1 : number);
    } while (!taken.try_emplace(heading.anchor, 1).second);
  }
}

std::optional<std::string_view> fragment_in(std::string_view name) {
  const bool is_url = name.starts_with("https://") || name.starts_with("http://");
  const std::size_t hash = name.find('#');
  if (hash == name.npos || !(is_url || hash == 0) || name.find(' ') != name.npos) {
    return std::nullopt;
  }
  return name.substr(hash + 1);
}

std::optional<std::size_t> follow_fragment(const Structure& page, std::string_view escaped) {
  const std::string fragment = percent_decoded(escaped);
  for (const Anchor& anchor : page.anchors) {
    if (anchor.name == fragment) return anchor.offset;
  }
  for (std::size_t index = 0; index < page.headings.size(); ++index) {
    if (page.headings[index].anchor == fragment) return page.sections[index].begin;
  }
  const std::string letters = spelling(fragment);
  for (const Anchor& anchor : page.anchors) {
    if (!letters.empty() && spelling(anchor.name) == letters) return anchor.offset;
  }
  if (const auto offset = heading_spelled(page, fragment, 0)) return offset;
  return numbered_repeat(page, fragment);
}

}  // namespace devknowledge::markdown
