// Google's Markdown has lost most of the ids that its links point to. But an id is usually made of
// words of its title, as "choose-region" is of "Choose a region for your import job".
#include <algorithm>
#include <cmath>

#include "anchors.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/utf8.hpp"
#include "words.hpp"

namespace devknowledge::markdown {
namespace {

constexpr std::size_t max_guesses = 3;
constexpr std::size_t max_words = 32;
constexpr double least_share_of_best_guess = 0.5;

using Stems = std::vector<std::string>;

Stems stems_of(std::string_view text) {
  Stems stems;
  for_each_word(text, [&stems](std::string_view word) {
    if (stems.size() < max_words) stems.push_back(stem(word));
  });
  return stems;
}

// Ids shorten words, as in "perms" and "config".
bool has_alike(const Stems& stems, const std::string& word) {
  return std::any_of(stems.begin(), stems.end(), [&word](const std::string& other) {
    const std::size_t shared = std::min(word.size(), other.size());
    return word == other || (shared >= 3 && word.compare(0, shared, other, 0, shared) == 0);
  });
}

// A word counts for more the fewer titles have it, and a title for more the fewer others it has.
std::vector<double> likeness(const std::vector<Stems>& titles, const Stems& wanted) {
  std::vector<double> scores(titles.size());
  for (const std::string& word : wanted) {
    const auto has_word = [&word](const Stems& title) { return has_alike(title, word); };
    const auto holders = static_cast<double>(std::count_if(titles.begin(), titles.end(), has_word));
    for (std::size_t i = 0; i < titles.size(); ++i) {
      if (has_word(titles[i])) {
        scores[i] += std::log(1 + static_cast<double>(titles.size()) / holders);
      }
    }
  }
  for (std::size_t i = 0; i < titles.size(); ++i) {
    if (scores[i] == 0) continue;
    const auto is_wanted = [&wanted](const std::string& word) { return has_alike(wanted, word); };
    const auto covered = std::count_if(titles[i].begin(), titles[i].end(), is_wanted);
    scores[i] *= 1 + static_cast<double>(covered) / static_cast<double>(titles[i].size());
  }
  return scores;
}

}  // namespace

std::vector<SectionLink> Page::guess(std::string_view name) const {
  const Structure& page = *structure_;
  std::vector<Stems> titles;
  for (std::size_t index = 0; index < page.headings.size(); ++index) {
    const bool is_in_tab = page.outside_tabs(index) != index;
    titles.push_back(is_in_tab ? Stems() : stems_of(page.sections[index].title));
  }
  const std::string words = percent_decoded(fragment_in(name).value_or(name));
  const std::vector<double> scores = likeness(titles, stems_of(as_utf8(words)));
  std::vector<std::size_t> order;
  for (std::size_t index = 0; index < scores.size(); ++index) {
    if (scores[index] > 0) order.push_back(index);
  }
  std::stable_sort(order.begin(), order.end(),
                   [&scores](std::size_t a, std::size_t b) { return scores[a] > scores[b]; });
  std::vector<SectionLink> guesses;
  for (const std::size_t index : order) {
    if (guesses.size() == max_guesses) break;
    if (scores[index] < least_share_of_best_guess * scores[order.front()]) break;
    guesses.push_back(page.link_to(index));
  }
  return guesses;
}

}  // namespace devknowledge::markdown
