#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "../corpus/filter_parser.hpp"
#include "devknowledge/utf8.hpp"

namespace devknowledge::testing {

using Corpus = std::map<std::string, Document, std::less<>>;

/// Passages, ranked by the words that they share with a query. It points into the corpus, which
/// must not change while the index lives.
class SearchIndex {
 public:
  struct Passage {
    const Document* document;
    std::size_t number;  ///< Inside the document.
    std::string_view text;
  };

  struct Hit {
    const Passage* passage;
    double score;  ///< Above 0 and below 1.
  };

  explicit SearchIndex(const Corpus& corpus) {
    for (const auto& [name, document] : corpus) {
      std::string_view rest = document.content;
      for (std::size_t number = 0; !rest.empty(); ++number) {
        const std::string_view text = rest.substr(0, passage_size(rest));
        rest.remove_prefix(text.size());
        if (!detail::trim(text).empty()) add({&document, number, detail::trim(text)});
      }
    }
  }

  /// The best `limit` hits, best first; ties keep the order of the corpus.
  std::vector<Hit> find(std::string_view query, const corpus::Predicate& filter,
                        std::size_t limit) const {
    const std::vector<double> scores = score(query);
    std::vector<Hit> hits;
    for (std::size_t i = 0; i < scores.size(); ++i) {
      if (scores[i] > 0 && filter(*passages_[i].document)) {
        hits.push_back({&passages_[i], scores[i]});
      }
    }
    const auto end = hits.begin() + static_cast<std::ptrdiff_t>(std::min(limit, hits.size()));
    std::partial_sort(hits.begin(), end, hits.end(), [](const Hit& a, const Hit& b) {
      return a.score != b.score ? a.score > b.score : a.passage < b.passage;
    });
    hits.erase(end, hits.end());
    return hits;
  }

 private:
  struct Posting {
    std::uint32_t passage;
    std::uint32_t count;
  };

  // Up to the next heading; if that is far, up to a blank line, a space or a whole character.
  static std::size_t passage_size(std::string_view text) {
    constexpr std::size_t longest = 1500;
    const std::string_view window = text.substr(0, longest);
    if (const std::size_t at = window.find("\n\n#"); at != window.npos) return at + 2;
    if (text.size() <= longest) return text.size();
    for (const std::string_view gap : {"\n\n", " "}) {
      if (const std::size_t at = window.rfind(gap); at != window.npos) return at + gap.size();
    }
    return std::max<std::size_t>(utf8_prefix(text, longest).size(), 1);
  }

  template <class Visit>
  static void for_each_word(std::string_view text, const Visit& visit) {
    std::string word;
    for (std::size_t i = 0; i <= text.size(); ++i) {
      if (i < text.size() && (detail::is_alnum(text[i]) || (text[i] & 0x80) != 0)) {
        word += detail::to_lower(text[i]);
      } else if (!word.empty()) {
        if (word.size() > 3 && word.back() == 's') word.pop_back();
        visit(word);
        word.clear();
      }
    }
  }

  void add(const Passage& passage) {
    const auto index = static_cast<std::uint32_t>(passages_.size());
    passages_.push_back(passage);
    const auto note = [&](const std::string& word) {
      std::vector<Posting>& postings = words_[word];
      if (postings.empty() || postings.back().passage != index) postings.push_back({index, 0});
      ++postings.back().count;
    };
    for_each_word(std::string_view(passage.document->title).substr(0, 200), note);
    for_each_word(passage.text, note);
  }

  // BM25 without lengths, as a share of the most that a passage could score.
  std::vector<double> score(std::string_view query) const {
    std::set<std::string> words;
    for_each_word(query, [&words](const std::string& word) { words.insert(word); });
    std::vector<double> scores(passages_.size());
    double most = 0;
    for (const std::string& word : words) {
      const auto found = words_.find(word);
      if (found == words_.end()) continue;
      const double rarity = std::log1p(static_cast<double>(passages_.size()) /
                                       static_cast<double>(found->second.size()));
      most += rarity;
      for (const auto [passage, count] : found->second) {
        scores[passage] += rarity * count / (count + 1.0);
      }
    }
    for (double& score : scores) score = score > 0 ? score / most : 0;
    return scores;
  }

  std::vector<Passage> passages_;
  std::unordered_map<std::string, std::vector<Posting>> words_;
};

}  // namespace devknowledge::testing
