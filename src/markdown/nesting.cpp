// The tree of headings, with each sample's tabs under the heading before them.
#include <algorithm>
#include <set>

#include "tabs.hpp"
#include "words.hpp"

namespace devknowledge::markdown {
namespace {

using Tabs = std::vector<std::size_t>;  // The headings of one sample.

class Nester {
 public:
  explicit Nester(Structure& page) : page_(page) {}

  std::vector<Tabs> samples;

  void run() {
    for (std::size_t index = 0; index < page_.headings.size(); ++index) {
      if (page_.headings[index].tab) {
        add_tab(index);
      } else {
        add_heading(index);
      }
    }
    close_down_to(0, page_.text.size());
  }

 private:
  const std::string& title(std::size_t index) const { return page_.sections[index].title; }

  // An empty tab, such as "Client libraries", holds the languages that follow it.
  bool is_holder(std::size_t index) const {
    return body_of(page_, index).empty() && index + 1 < page_.headings.size() &&
           page_.headings[index + 1].tab;
  }

  void close_down_to(std::size_t depth, std::size_t offset) {
    for (; open_.size() > depth; open_.pop_back()) page_.sections[open_.back()].end = offset;
  }

  // Makes the heading a child of the first `depth` open ones.
  void open(std::size_t index, std::size_t depth) {
    close_down_to(depth, page_.sections[index].begin);
    if (!open_.empty()) page_.headings[index].parent = open_.back();
    open_.push_back(index);
    page_.blocks[page_.headings[index].block].level = static_cast<int>(open_.size());
  }

  void add_tab(std::size_t index) {
    if (labels_.empty()) owner_depth_ = open_.size();
    if (labels_.empty() || labels_.contains(title(index))) {
      samples.emplace_back();
      labels_.clear();
    }
    Tab& tab = *page_.headings[index].tab;
    const bool is_held = open_.size() > owner_depth_ && !is_holder(index) &&
                         !tab.language.empty() && is_holder(open_[owner_depth_]);
    open(index, owner_depth_ + (is_held ? 1 : 0));
    tab_depth_ = open_.size();
    tab.sample = samples.size() - 1;
    samples.back().push_back(index);
    labels_.insert(title(index));
    const std::optional<std::size_t> parent = page_.headings[index].parent;
    const int parent_level = parent ? page_.sections[*parent].level : 0;
    page_.sections[index].level = std::clamp(parent_level + 1, 3, 6);
  }

  void add_heading(std::size_t index) {
    if (!labels_.empty() && !is_inside_tab(index)) {
      labels_.clear();
      close_down_to(owner_depth_, page_.sections[index].begin);
    }
    const std::size_t floor = labels_.empty() ? 0 : tab_depth_;
    const int level = page_.sections[index].level;
    std::size_t depth = open_.size();
    while (depth > floor && page_.sections[open_[depth - 1]].level >= level) --depth;
    open(index, depth);
  }

  // Whether the tabs from `index` on repeat a label of the sample so far.
  bool starts_over(std::size_t index) const {
    for (; index < page_.headings.size() && page_.headings[index].tab; ++index) {
      if (labels_.contains(title(index))) return true;
    }
    return false;
  }

  // A tab may have headings of its own, if the sample goes on after them.
  bool is_inside_tab(std::size_t index) {
    if (index < inside_until_) return true;
    const int owner_level = owner_depth_ == 0 ? 0 : page_.sections[open_[owner_depth_ - 1]].level;
    for (std::size_t next = index; next < page_.headings.size(); ++next) {
      if (page_.headings[next].tab) {
        if (starts_over(next)) return false;
        inside_until_ = next;
        return true;
      }
      if (page_.sections[next].level <= std::max(owner_level, 3)) return false;
    }
    return false;
  }

  Structure& page_;
  std::vector<std::size_t> open_;
  std::set<std::string_view> labels_;  // Of the sample so far. Empty outside one.
  std::size_t owner_depth_ = 0;
  std::size_t tab_depth_ = 0;
  std::size_t inside_until_ = 0;
};

std::size_t blocks_before_code(std::span<const Block> body) {
  const auto code = std::find_if(body.begin(), body.end(), [](auto& b) { return b.is_code(); });
  return static_cast<std::size_t>(code - body.begin());
}

// Where the text ends that surely belongs to a tab which may be the last of its sample.
std::size_t sure_end(const Structure& page, std::size_t tab, std::span<const Block> sibling) {
  const auto body = body_of(page, tab);
  if (body.empty()) return page.sections[tab].end;
  // Code is the tab's own if it comes about as early as the sibling's does.
  const std::size_t lead = blocks_before_code(body);
  const std::size_t sibling_lead = blocks_before_code(sibling);
  const bool has_own_code =
      lead < body.size() && sibling_lead < sibling.size() && lead <= sibling_lead + 1;
  const std::size_t surely_own = has_own_code ? lead + 1 : 1;
  std::set<std::string_view> in_sibling;
  for (const Block& block : sibling) in_sibling.insert(page.text_of(block.span));
  std::size_t end = 0;
  bool in_list = false;
  for (std::size_t i = 0; i < body.size(); ++i) {
    const std::string_view text = page.text_of(body[i].span);
    const bool is_item = text.starts_with("- ") || text.starts_with("  - ") || is_digit(text[0]);
    const bool goes_on = body[i].is_code() || (in_list && (is_item || text.starts_with(' ')));
    if (i >= surely_own && !goes_on && !in_sibling.contains(text)) break;
    in_list = is_item || (in_list && text.starts_with(' '));
    end = body[i].span.end;
  }
  return end;
}

void set_own_ends(Structure& page, const std::vector<Tabs>& samples) {
  // Two samples with different labels look like one. So a tab may also be a last one if its label
  // ends another sample, or if its text leads on to something.
  std::set<std::string_view> last_labels;
  for (const Tabs& tabs : samples) {
    if (tabs.size() > 1) last_labels.insert(page.sections[tabs.back()].title);
  }
  for (const Tabs& tabs : samples) {
    for (std::size_t i = 0; i < tabs.size(); ++i) {
      const Section& section = page.sections[tabs[i]];
      const auto body = body_of(page, tabs[i]);
      const bool may_be_last = i + 1 == tabs.size() || last_labels.contains(section.title) ||
                               (!body.empty() && leads_on(page.text_of(body.back().span)));
      const bool has_headings = !body.empty() && body.back().span.end < section.end;
      // A lone tab is its own sibling, and so has all the text up to the next heading.
      const auto sibling = body_of(page, tabs[i > 0 ? i - 1 : tabs.size() - 1]);
      const bool is_sure = !may_be_last || has_headings;
      page.headings[tabs[i]].tab->own_end =
          is_sure ? section.end : sure_end(page, tabs[i], sibling);
    }
  }
}

}  // namespace

void nest_headings(Structure& page) {
  Nester nester(page);
  nester.run();
  set_own_ends(page, nester.samples);
}

}  // namespace devknowledge::markdown
