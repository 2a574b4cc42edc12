// FTS5 scores the chunks by BM25. The best of them are then ranked again, by two rules: a chunk
// counts for more as the query covers more of its heading, and for less if it repeats a better one.
#include "matching.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "devknowledge/json.hpp"
#include "terms.hpp"

namespace devknowledge::mirror {
namespace {

constexpr std::size_t max_terms = 100;
// Scoring takes time for each chunk that matches, so in a large mirror the rarer terms choose them.
constexpr std::int64_t chunks_to_score = 30'000;
// It does not depend on the limit, or the pages of one search would not fit together.
constexpr std::size_t hits_to_rank_again = 300;

using Terms = std::set<std::string>;

struct Scored {
  std::int64_t chunk;
  double score;
};

struct Hit {
  DocumentChunk passage;
  std::int64_t section;
  bool opens_section;
  std::string heading;
  double score;
};

// The query's terms, as FTS5 expressions that match any of them.
struct Expressions {
  std::string rare;
  std::string common;
};

Terms terms_in(const std::string& text) {
  Terms terms;
  for_each_term(text, [&terms](std::string term) {
    if (terms.size() < max_terms) terms.insert(std::move(term));
  });
  return terms;
}

// In quotes, nothing is an operator.
std::string as_phrase(const std::string& term) {
  std::string phrase = "\"";
  for (const char c : term) phrase += c == '"' ? ' ' : c;
  return phrase + '"';
}

Expressions expressions_for(Database& database, const Terms& terms) {
  std::multimap<std::int64_t, std::string> by_count;
  for (const std::string& term : terms) {
    const std::string phrase = as_phrase(term);
    const std::int64_t count = database.number("SELECT count(*) FROM words(?)", phrase);
    if (count > 0) by_count.emplace(count, phrase);
  }
  const std::int64_t all_chunks = database.number("SELECT count(*) FROM words_docsize");
  Expressions expressions;
  std::int64_t matches = 0;
  for (const auto& [count, phrase] : by_count) {
    matches += count;
    const bool is_rare = expressions.rare.empty() || matches <= chunks_to_score;
    // BM25 gives no weight to a term that half of the chunks have.
    if (!is_rare && count * 2 >= all_chunks) break;
    std::string& expression = is_rare ? expressions.rare : expressions.common;
    expression += expression.empty() ? phrase : " OR " + phrase;
  }
  return expressions;
}

std::string joined(const std::string& left, const char* operation, const std::string& right) {
  return '(' + left + ") " + operation + " (" + right + ')';
}

// From 0 to 1. Long words count for more, as they tend to be the rare ones.
double share_of_heading(const std::string& heading, const Terms& query) {
  std::size_t all = 0;
  std::size_t covered = 0;
  for_each_term(heading, [&](const std::string& term) {
    all += term.size();
    if (query.contains(term)) covered += term.size();
  });
  return all == 0 ? 0 : static_cast<double>(covered) / static_cast<double>(all);
}

void sort_by_score(auto& items) {
  std::stable_sort(items.begin(), items.end(),
                   [](const auto& a, const auto& b) { return a.score > b.score; });
}

// A query that names a section most likely wants its start.
void favour_headings(std::vector<Hit>& hits, const Terms& query) {
  for (Hit& hit : hits) {
    const double share = share_of_heading(hit.heading, query);
    const double most_gain = hit.opens_section ? 1.5 : 0.75;
    hit.score *= 1 + most_gain * share * share;
  }
  sort_by_score(hits);
}

// A product's editions and dialects often have the same section on several pages.
void demote_repeats(std::vector<Hit>& hits) {
  constexpr double for_each_same_heading = 0.8;
  std::map<std::int64_t, int> better_in_section;
  std::map<std::string, int> better_with_heading;
  for (Hit& hit : hits) {
    int& in_section = better_in_section[hit.section];
    int& with_heading = better_with_heading[hit.heading];
    hit.score *= std::pow(for_each_same_heading, with_heading) / (1 + in_section);
    ++in_section;
    ++with_heading;
  }
  sort_by_score(hits);
}

class Matcher {
 public:
  Matcher(Database& database, const std::string& text, const corpus::Predicate& filter,
          std::size_t limit)
      : database_(database), terms_(terms_in(text)), filter_(filter), limit_(limit) {}

  std::vector<DocumentChunk> run() {
    const auto [rare, common] = expressions_for(database_, terms_);
    if (rare.empty()) return {};
    if (common.empty()) {
      add_best_of({rare});
    } else {
      add_best_of({joined(rare, "AND", common), joined(rare, "NOT", common)});
      add_best_of({joined(common, "NOT", rare)});
    }
    return std::move(passages_);
  }

 private:
  void add_best_of(const std::vector<std::string>& expressions) {
    if (passages_.size() >= limit_) return;
    const std::vector<Scored> scored = scored_chunks(expressions);
    auto next = scored.begin();
    std::vector<Hit> best;
    for (; next != scored.end() && best.size() < hits_to_rank_again; ++next) {
      if (std::optional<Hit> hit = hit_for(*next)) best.push_back(std::move(*hit));
    }
    favour_headings(best, terms_);
    demote_repeats(best);
    for (Hit& hit : best) add(std::move(hit));
    for (; next != scored.end() && passages_.size() < limit_; ++next) {
      if (std::optional<Hit> hit = hit_for(*next)) add(std::move(*hit));
    }
  }

  // Best first.
  std::vector<Scored> scored_chunks(const std::vector<std::string>& expressions) {
    std::vector<Scored> scored;
    const auto add_row = [&scored](sqlite3_stmt* row) {
      scored.push_back({sqlite3_column_int64(row, 0), sqlite3_column_double(row, 1)});
    };
    for (const std::string& expression : expressions) {
      // The weights are for the text above a chunk, its heading and its own text.
      for_each_row(database_, "SELECT rowid, -bm25(words, 2, 6, 1) FROM words(?)", add_row,
                   expression);
    }
    sort_by_score(scored);
    return scored;
  }

  // Nothing if the filter refuses its page.
  std::optional<Hit> hit_for(const Scored& scored) {
    const std::optional<Document>& page = allowed_page(page_of(scored.chunk));
    if (!page) return std::nullopt;
    std::optional<Hit> hit;
    const auto read = [&](sqlite3_stmt* row) {
      const std::int64_t section = sqlite3_column_int64(row, 2);
      hit = Hit{.passage = {page->name, text_in(row, 0), text_in(row, 1), *page},
                .section = section,
                .opens_section = section == scored.chunk,
                .heading = text_in(row, 3),
                .score = scored.score};
    };
    database_.row("SELECT public_id, text, section, heading FROM chunks WHERE id = ?", read,
                  scored.chunk);
    if (!hit) fail_as_damaged(database_);
    return hit;
  }

  const std::optional<Document>& allowed_page(std::int64_t id) {
    const auto [known, is_new] = pages_.try_emplace(id);
    if (!is_new) return known->second;
    std::string fields;
    const auto read = [&fields](sqlite3_stmt* row) { fields = text_in(row, 0); };
    database_.row("SELECT fields FROM pages WHERE id = ?", read, id);
    Result<Document> page = from_json<Document>(fields);
    if (!page) fail_as_damaged(database_);
    if (page && filter_(*page)) known->second = std::move(*page);
    return known->second;
  }

  // A score has no upper bound, but a relevance is at most 1, and never rises down the list.
  void add(Hit hit) {
    if (passages_.size() >= limit_) return;
    constexpr double middling_score = 10;
    last_relevance_ = std::min(last_relevance_, hit.score / (hit.score + middling_score));
    hit.passage.relevance_score = last_relevance_;
    passages_.push_back(std::move(hit.passage));
  }

  Database& database_;
  const Terms terms_;
  const corpus::Predicate& filter_;
  std::size_t limit_;
  std::map<std::int64_t, std::optional<Document>> pages_;
  std::vector<DocumentChunk> passages_;
  double last_relevance_ = 1;
};

}  // namespace

std::vector<DocumentChunk> best_passages(Database& database, const std::string& text,
                                         const corpus::Predicate& filter, std::size_t limit) {
  return Matcher(database, text, filter, limit).run();
}

}  // namespace devknowledge::mirror
