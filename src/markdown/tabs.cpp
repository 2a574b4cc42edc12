// Google's pages write each tab of a sample as a heading of level 3 or 5, whatever heading the
// sample is under. Labels are free-form. So a heading that spells a language is a tab, and the
// headings beside a tab are judged by their place and their company.
#include "tabs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "languages.hpp"
#include "words.hpp"

namespace devknowledge::markdown {
namespace {

constexpr std::size_t max_label_bytes = 32;
constexpr std::size_t max_label_words = 4;
constexpr std::size_t max_tabs_compared = 24;

// "Enable the API" is a phrase, and no label.
bool could_be_label(std::string_view title) {
  if (title.empty() || title.size() > max_label_bytes) return false;
  const std::vector<std::string_view> words = split(title, " ");
  const auto makes_phrase = [](std::string_view word) {
    return is_one_of(word, "a an the your to with for from in on of by using");
  };
  return words.size() <= max_label_words && std::none_of(words.begin(), words.end(), makes_phrase);
}

class TabFinder {
 public:
  explicit TabFinder(Structure& page) : page_(page), count_(page.headings.size()) {}

  void run() {
    for (std::size_t index = 0; index < count_; ++index) {
      if (has_tab_level(index) && !language_spelled(title(index)).empty()) accept(index);
    }
    if (labels_.empty()) return;
    find_neighbours();
    for (std::size_t index = 0; index < count_; ++index) {
      Uses& uses = uses_[title(index)];
      ++uses.all;
      if (follows_tab(index)) ++uses.after_tabs;
    }
    // A tab makes company for the headings on both sides, and its label counts all over the page.
    for (int round = 0; round < 2; ++round) {
      for (std::size_t index = 0; index < count_; ++index) consider(index);
      for (std::size_t index = count_; index > 0; --index) consider(index - 1);
    }
    for (std::size_t index = 0; index < count_; ++index) {
      if (is_tab(index)) add_second_line(index);
    }
  }

 private:
  struct Uses {
    std::size_t all = 0;
    std::size_t after_tabs = 0;
  };

  const std::string& title(std::size_t index) const { return page_.sections[index].title; }
  int level(std::size_t index) const { return page_.sections[index].level; }
  bool has_tab_level(std::size_t index) const { return level(index) == 3 || level(index) == 5; }
  // An index of `count_` or more stands for no heading.
  bool is_tab(std::size_t index) const { return index < count_ && page_.headings[index].tab; }
  bool follows_tab(std::size_t index) const { return index > 0 && is_tab(before_[index]); }

  // A tab may lead on to headings of its own, such as one for each shell. They do not part it from
  // the next tab.
  void find_neighbours() {
    before_.resize(count_);
    std::size_t announcer = count_;
    for (std::size_t index = 1; index < count_; ++index) {
      if (level(index - 1) != 4) {
        announcer = level(index - 1) == 3 && announces_next(index - 1) ? index - 1 : count_;
      }
      before_[index] = announcer < count_ ? announcer : index - 1;
    }
  }

  bool has_code(std::size_t index) const {
    const auto body = body_of(page_, index);
    return std::any_of(body.begin(), body.end(), [](const Block& b) { return b.is_code(); });
  }

  bool starts_with_code(std::size_t index) const {
    const auto body = body_of(page_, index);
    return !body.empty() && body.front().is_code();
  }

  bool announces_next(std::size_t index) const {
    const auto body = body_of(page_, index);
    return !body.empty() && !body.back().is_code() && leads_on(page_.text_of(body.back().span));
  }

  // No label after the heading repeats one before it, so the tabs on both sides are one sample.
  bool is_amid_sample(std::size_t index) const {
    if (!follows_tab(index) || !is_tab(index + 1)) return false;
    for (std::size_t after = 1; after <= max_tabs_compared && is_tab(index + after); ++after) {
      std::size_t earlier = index;
      for (std::size_t back = 0; back < max_tabs_compared && follows_tab(earlier); ++back) {
        earlier = before_[earlier];
        if (title(earlier) == title(index + after)) return false;
      }
    }
    return true;
  }

  // It is like the tab at `other` in a way that an ordinary heading seldom is.
  bool resembles(std::size_t index, std::size_t other) const {
    if (!is_tab(other) || level(index) != level(other)) return false;
    return level(index) == 5 || (starts_with_code(index) && starts_with_code(other));
  }

  // The text before it leads on to it, and the heading after it is a tab.
  bool is_announced(std::size_t index) const {
    return index > 0 && is_tab(index + 1) && announces_next(index - 1);
  }

  // The page has the title several times, and each time right after a tab.
  bool recurs_after_tabs(std::size_t index) const {
    const Uses& uses = uses_.at(title(index));
    return uses.all > 1 && uses.after_tabs == uses.all;
  }

  bool belongs_with_tabs(std::size_t index) const {
    if (labels_.contains(title(index))) return true;
    if (is_tab(index + 1) && announces_next(index)) return false;
    if (is_amid_sample(index)) return true;
    if (body_of(page_, index).empty()) return is_announced(index);
    if (!language_in_label(title(index)).empty()) {
      const bool ends_in_language = !language_spelled(split(title(index), " ").back()).empty();
      return ends_in_language || is_announced(index) || has_code(index);
    }
    if (!has_code(index)) return false;
    return is_announced(index) || recurs_after_tabs(index) || resembles(index, index + 1) ||
           (index > 0 && resembles(index, index - 1));
  }

  void consider(std::size_t index) {
    if (is_tab(index) || !has_tab_level(index)) return;
    if (!follows_tab(index) && !is_tab(index + 1)) return;
    if (could_be_label(title(index)) && belongs_with_tabs(index)) accept(index);
  }

  void accept(std::size_t index) {
    page_.headings[index].tab = Tab{.language = language_in_label(title(index))};
    labels_.insert(title(index));
  }

  // A label of two lines, such as "Java" over "Android", has a hard line break after the first.
  void add_second_line(std::size_t index) {
    const std::string_view line = page_.text_of(page_.blocks[page_.headings[index].block].span);
    const auto body = body_of(page_, index);
    const bool has_break = line.ends_with("  \n") || line.ends_with("  \r\n");
    if (!has_break || body.empty() || body.front().kind != Block::Kind::Plain) return;
    const auto lines = split(page_.text_of(body.front().span), "\r\n");
    if (lines.size() != 1 || !could_be_label(lines.front())) return;
    page_.sections[index].title.append(" ").append(lines.front());
  }

  Structure& page_;
  std::size_t count_;
  std::vector<std::size_t> before_;  // The heading before each.
  std::set<std::string> labels_;
  std::map<std::string, Uses> uses_;
};

}  // namespace

void find_tabs(Structure& page) { TabFinder(page).run(); }

}  // namespace devknowledge::markdown
