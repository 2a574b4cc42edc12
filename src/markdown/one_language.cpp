#include "one_language.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "languages.hpp"
#include "words.hpp"

namespace devknowledge::markdown {
namespace {

constexpr std::size_t max_list_bytes = 200;
constexpr std::string_view list_start = "[Tabs left out: ";
constexpr std::string_view list_cut = ", ...";
constexpr std::string_view list_end = "]\n";

// A label such as "Example response" may be an ordinary heading that was taken for a tab.
bool may_be_shared(std::string_view label, const Tab& tab) {
  const std::vector<std::string_view> words = split(label, " ");
  return tab.language.empty() && words.size() > 1 && is_small(words.back().front());
}

}  // namespace

OneLanguage::OneLanguage(const Structure& page, Span range, const std::string& language,
                         std::string_view query) {
  const std::vector<std::string> wanted =
      language.empty() ? languages_in_query(query) : std::vector{language};
  if (wanted.empty()) return;
  std::map<std::size_t, Span> kept_of_sample;
  std::vector<bool> is_kept(page.headings.size());
  for (std::size_t index = 0; index < page.headings.size(); ++index) {
    const Heading& heading = page.headings[index];
    const Section& section = page.sections[index];
    if (!heading.tab || !range.holds(section.begin)) continue;
    const auto is_served = [&](const std::string& name) {
      return serves(section.title, heading.tab->language, name);
    };
    const bool is_in_wanted_tab = heading.parent && is_kept[*heading.parent];
    if (!is_in_wanted_tab && std::none_of(wanted.begin(), wanted.end(), is_served)) continue;
    is_kept[index] = true;
    kept_of_sample.try_emplace(heading.tab->sample, Span{section.begin, section.end});
  }
  for (std::size_t index = 0; index < page.headings.size(); ++index) {
    const std::optional<Tab>& tab = page.headings[index].tab;
    const Section& section = page.sections[index];
    if (!tab || is_kept[index] || !range.holds(section.begin)) continue;
    const auto kept = kept_of_sample.find(tab->sample);
    // A tab that holds other tabs stays, and they are judged one by one.
    const bool holds_tabs = index + 1 < page.headings.size() && page.headings[index + 1].tab &&
                            page.headings[index + 1].parent == index;
    if (kept == kept_of_sample.end() || holds_tabs || may_be_shared(section.title, *tab)) continue;
    left_out_.push_back({{section.begin, tab->own_end}, section.title, kept->second});
  }
}

std::optional<Span> OneLanguage::kept_instead(std::size_t offset) const {
  const auto tab = std::partition_point(left_out_.begin(), left_out_.end(),
                                        [offset](auto& t) { return t.span.end <= offset; });
  if (tab == left_out_.end() || !tab->span.holds(offset)) return std::nullopt;
  return tab->kept;
}

std::size_t OneLanguage::hidden_bytes() const {
  std::size_t bytes = 0;
  for (const LeftOut& tab : left_out_) bytes += tab.span.size();
  return bytes;
}

std::string OneLanguage::note(const std::function<bool(Span)>& is_shown) const {
  std::set<std::string_view> named;
  std::string list;
  for (const LeftOut& tab : left_out_) {
    if (named.contains(tab.label) || !is_shown(tab.kept)) continue;
    named.insert(tab.label);
    if (list.size() + 2 + tab.label.size() > max_list_bytes) {
      list += list_cut;
      break;
    }
    list.append(list.empty() ? "" : ", ").append(tab.label);
  }
  return list.empty() ? "" : std::string(list_start).append(list).append(list_end);
}

std::size_t OneLanguage::note_room() const {
  if (left_out_.empty()) return 0;
  const std::string longest = note([](Span /*kept*/) { return true; });
  constexpr std::size_t line_breaks = 2;
  if (longest.find(list_cut) == longest.npos) return line_breaks + longest.size();
  return line_breaks + list_start.size() + max_list_bytes + list_cut.size() + list_end.size();
}

}  // namespace devknowledge::markdown
