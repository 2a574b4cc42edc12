// BM25 scores each section, with more weight on its headings, and each piece by itself. A piece is
// also worth most of what the text before it is, so that a match brings its explanation and code.
#include "ranking.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <map>
#include <string>

#include "words.hpp"

namespace devknowledge::markdown {
namespace {

constexpr std::size_t max_terms = 100;
constexpr double saturation = 1.2;     // BM25's k1.
constexpr double length_effect = 0.6;  // BM25's b.
constexpr double title_weight = 1.8;
constexpr double quoted_title_weight = 2.8;  // If the query has its words in a row.
constexpr double label_weight = 0.2;         // A tab's label says nothing of its subject.
constexpr double parent_title_weight = 0.3;
constexpr double lone_piece_weight = 0.6;
constexpr double half_life_bytes = 1500;
constexpr double least_share_of_best = 0.12;

// A word of grammar may be rare in one page, and still says little.
bool is_grammar(std::string_view term) {
  constexpr std::string_view words =
      "a about an and are as at be by can do for from how i if in information into is it learn "
      "more my of on or see that the this to use what when which with you your";
  static const std::vector<std::string> stems = [words] {
    std::vector<std::string> all;
    for_each_word(words, [&all](std::string_view word) { all.push_back(stem(word)); });
    return all;
  }();
  return std::find(stems.begin(), stems.end(), term) != stems.end();
}

// The query's words in some text.
struct Matches {
  std::vector<std::size_t> terms;  // One for each time that it occurs.
  double words = 0;

  void add(const Matches& other) {
    terms.insert(terms.end(), other.terms.begin(), other.terms.end());
    words += other.words;
  }

  std::map<std::size_t, double> counts() const {
    std::map<std::size_t, double> result;
    for (const std::size_t term : terms) ++result[term];
    return result;
  }
};

class Terms {
 public:
  explicit Terms(std::string_view query) {
    const auto add = [this](std::string_view word) {
      if (numbers_.size() == max_terms || order_.size() == 10 * max_terms) return;
      const auto [entry, is_new] = numbers_.try_emplace(stem(word), numbers_.size());
      if (is_new) weights.push_back(is_grammar(entry->first) ? 0.1 : 1);
      order_.push_back(entry->second);
      starts_.set(start_of(word));
    };
    for_each_word(query, add);
    for (const std::string_view part : split(query, " ")) {
      if (is_lone_sign(part)) add(part);
    }
  }

  std::vector<double> weights;

  Matches in(std::string_view text) const {
    Matches matches;
    for_each_word(text, [&](std::string_view word) {
      ++matches.words;
      if (!starts_[start_of(word)]) return;
      const auto found = numbers_.find(stem(word));
      if (found != numbers_.end()) matches.terms.push_back(found->second);
    });
    return matches;
  }

  // Whether the query has all the words of `text` in a row.
  bool quote(const Matches& text) const {
    if (static_cast<double>(text.terms.size()) < text.words) return false;
    return std::search(order_.begin(), order_.end(), text.terms.begin(), text.terms.end()) !=
           order_.end();
  }

 private:
  // Most words differ from every term in their first three letters, and need no stem.
  static std::size_t start_of(std::string_view word) {
    std::size_t hash = 0;
    for (const char c : word.substr(0, 3)) hash = hash << 5U | (static_cast<unsigned>(c) & 31U);
    return hash;
  }

  std::map<std::string, std::size_t> numbers_;
  std::vector<std::size_t> order_;  // The query as the numbers of its terms.
  std::bitset<1U << 15U> starts_;
};

// BM25 over some texts.
class Scorer {
 public:
  Scorer(const std::vector<Matches>& texts, std::vector<double> weights)
      : weights_(std::move(weights)) {
    std::vector<double> holders(weights_.size());
    const auto total = static_cast<double>(texts.size());
    for (const Matches& text : texts) {
      mean_words_ += text.words / total;
      for (const auto& [term, count] : text.counts()) ++holders[term];
    }
    for (std::size_t term = 0; term < weights_.size(); ++term) {
      weights_[term] *= std::log(1 + (total - holders[term] + 0.5) / (holders[term] + 0.5));
    }
  }

  double text_score(const Matches& text) const {
    const double length = 1 - length_effect + length_effect * text.words / mean_words_;
    double score = 0;
    for (const auto& [term, count] : text.counts()) {
      score += weights_[term] * count * (saturation + 1) / (count + saturation * length);
    }
    return score;
  }

  // A title counts most when the query holds all of it.
  double title_score(const Matches& title) const {
    if (title.terms.empty()) return 0;
    double score = 0;
    for (const auto& [term, count] : title.counts()) score += weights_[term];
    const double covered = static_cast<double>(title.terms.size()) / title.words;
    return (score + 1) * covered;
  }

 private:
  std::vector<double> weights_;
  double mean_words_ = 1;
};

// The score of each section at its first piece, and of any other piece by itself.
std::vector<double> own_scores(const Structure& page, const std::vector<Piece>& pieces,
                               const Terms& terms) {
  std::vector<Matches> in_piece;
  std::vector<Matches> in_section;
  std::vector<std::size_t> first_pieces;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    in_piece.push_back(terms.in(page.text_of(pieces[i].span)));
    if (i == 0 || pieces[i].role == Piece::Role::Heading) {
      in_section.emplace_back();
      first_pieces.push_back(i);
    }
    in_section.back().add(in_piece.back());
  }
  std::vector<double> scores;
  scores.reserve(pieces.size());
  const Scorer among_pieces(in_piece, terms.weights);
  for (const Matches& piece : in_piece) {
    scores.push_back(lone_piece_weight * among_pieces.text_score(piece));
  }
  const Scorer among_sections(in_section, terms.weights);
  for (std::size_t section = 0; section < in_section.size(); ++section) {
    const std::size_t first = first_pieces[section];
    double score = among_sections.text_score(in_section[section]);
    if (pieces[first].role == Piece::Role::Heading) {
      double weight = terms.quote(in_piece[first]) ? quoted_title_weight : title_weight;
      if (pieces[first].is_tab) weight = label_weight;
      score += weight * among_sections.title_score(in_piece[first]);
      for (auto parent = pieces[first].needs; parent; parent = pieces[*parent].needs) {
        score += parent_title_weight * among_sections.title_score(in_piece[*parent]);
      }
    }
    scores[first] = score;
  }
  return scores;
}

}  // namespace

std::vector<Choice> rank(const Structure& page, const std::vector<Piece>& pieces,
                         std::string_view query) {
  const std::vector<double> scores = own_scores(page, pieces, Terms(query));
  const double least = least_share_of_best * *std::max_element(scores.begin(), scores.end());
  std::vector<Choice> choices;
  double carried = 0;
  int level = 0;         // Of the heading that the piece is under.
  int source_level = 0;  // Of the heading that the carried worth arose under.
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (pieces[i].role == Piece::Role::Heading) {
      level = pieces[i].level;
      if (level <= source_level || source_level == 0) carried = 0;
    }
    const bool follows = carried > scores[i];
    if (!follows) {
      carried = scores[i];
      source_level = level;
    }
    if (carried > least) choices.push_back({i, carried, follows && scores[i] <= least});
    carried *= std::exp2(-static_cast<double>(pieces[i].span.size()) / half_life_bytes);
  }
  std::stable_sort(choices.begin(), choices.end(),
                   [](const Choice& a, const Choice& b) { return a.worth > b.worth; });
  return choices;
}

}  // namespace devknowledge::markdown
