#include "addresses.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace devknowledge::tool {
namespace {

constexpr std::string_view resource_prefix = "documents/";

// Beyond ASCII: a byte order mark, and no-break and zero-width spaces.
constexpr std::array<std::string_view, 5> blanks{" ", "\t", "\xef\xbb\xbf", "\xc2\xa0",
                                                 "\xe2\x80\x8b"};
// What parts one cell from the next in CSV, JSON, HTML and Markdown.
constexpr std::string_view cell_ends = "\t,;|\"<>`";

bool is_letter(char c) { return std::isalpha(static_cast<unsigned char>(c)) != 0; }

// The size of the mark that starts `text`, if that ends a word; else 0.
std::size_t word_end_size(std::string_view text) {
  if (cell_ends.find(text.front()) != cell_ends.npos) return 1;
  if (text.starts_with("](") || text.starts_with("='")) return 2;
  for (const std::string_view blank : blanks) {
    if (text.starts_with(blank)) return blank.size();
  }
  return 0;
}

bool is_full_address(std::string_view word) {
  const std::size_t colon = word.find("://");
  const bool has_scheme =
      colon != word.npos && colon > 0 && std::all_of(word.begin(), word.begin() + colon, is_letter);
  return has_scheme || word.starts_with(resource_prefix);
}

// Whether the word starts with something like "web.dev", where "v1.2" and "and/or" do not.
bool starts_with_host(std::string_view word) {
  const std::string_view host = word.substr(0, word.find_first_of("/:?#"));
  const std::size_t dot = host.rfind('.');
  if (dot == host.npos || dot == 0 || host.size() - dot < 3) return false;
  const auto fits_host = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '.';
  };
  return std::all_of(host.begin(), host.end(), fits_host) &&
         std::all_of(host.begin() + dot + 1, host.end(), is_letter);
}

// A link's target ends at its bracket, whatever follows without a space.
std::string_view link_target(std::string_view word) {
  int depth = 0;
  for (std::size_t i = 0; i < word.size(); ++i) {
    if (word[i] == '(') ++depth;
    if (word[i] == ')') --depth;
    if (depth < 0) return word.substr(0, i);
  }
  return word;
}

enum class Rank { None, InProse, BareInCell, FullInCell, Link };

struct Word {
  std::string_view text;
  bool opens_cell;  // No letter comes before it in its cell: a bullet or a number may.
  bool is_link;
};

Rank rank_of(const Word& word, bool alone_on_line) {
  const bool full = is_full_address(word.text);
  if (full && word.is_link) return Rank::Link;
  if (full) return word.opens_cell ? Rank::FullInCell : Rank::InProse;
  // A host without a path may as well be a title, such as "Node.js", or a column of sites.
  const bool has_path = word.text.find('/') != word.text.npos;
  const bool bare = starts_with_host(word.text) && (has_path || alone_on_line);
  return bare && word.opens_cell ? Rank::BareInCell : Rank::None;
}

// The words that have a letter.
std::vector<Word> words_of(std::string_view line) {
  std::vector<Word> words;
  bool opens_cell = true;
  bool is_link = false;
  while (!line.empty()) {
    std::size_t size = 0;
    while (size < line.size() && word_end_size(line.substr(size)) == 0) ++size;
    const std::string_view text = line.substr(0, size);
    if (std::any_of(text.begin(), text.end(), is_letter)) {
      words.push_back(
          {without_punctuation(is_link ? link_target(text) : text), opens_cell, is_link});
      opens_cell = false;
    }
    line.remove_prefix(size);
    if (line.empty()) break;
    is_link = line.starts_with("](");
    if (is_link || cell_ends.find(line.front()) != cell_ends.npos) opens_cell = true;
    line.remove_prefix(word_end_size(line));
  }
  return words;
}

}  // namespace

std::string_view without_blanks(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : blanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string_view without_punctuation(std::string_view word) {
  if (word.starts_with(resource_prefix)) return word;
  auto open_brackets =
      std::count(word.begin(), word.end(), '(') - std::count(word.begin(), word.end(), ')');
  for (std::size_t before = 0; before != word.size();) {
    before = word.size();
    for (const std::string_view mark : {"(", "[", "<", "'", "\"", "*", "“", "‘", "«"}) {
      if (!word.starts_with(mark)) continue;
      if (mark == "(") --open_brackets;
      word.remove_prefix(mark.size());
    }
    for (const std::string_view mark :
         {".", ",", ":", "!", "]", ">", "'", "\"", "*", "”", "’", "»"}) {
      if (word.ends_with(mark)) word.remove_suffix(mark.size());
    }
    if (word.ends_with(')') && open_brackets < 0) {
      ++open_brackets;
      word.remove_suffix(1);
    }
  }
  return word;
}

LineAddresses addresses_in_line(std::string_view line) {
  // Quotes keep a resource name whole, whatever it holds.
  if (line.starts_with("\"documents/") && line.find('"', 1) == line.size() - 1) {
    return {{line.substr(1, line.size() - 2)}};
  }
  const std::vector<Word> words = words_of(line);
  LineAddresses best;
  Rank best_rank = Rank::InProse;
  bool took_last_word = false;
  for (const Word& word : words) {
    const Rank rank = rank_of(word, words.size() == 1);
    if (rank > best_rank) best.found.clear();
    best_rank = std::max(best_rank, rank);
    // A URL that follows another with only a space between is as good as the first.
    const bool follows_best = took_last_word && rank == Rank::InProse;
    took_last_word = rank == best_rank || follows_best;
    if (took_last_word) best.found.push_back(word.text);
  }
  best.links = best_rank == Rank::Link;
  return best;
}

std::vector<std::string_view> addresses_in_sitemap(std::string_view xml) {
  constexpr std::string_view tag = "<loc>";
  constexpr std::string_view cdata = "<![CDATA[";
  constexpr std::string_view space = " \t\r\n";
  std::vector<std::string_view> found;
  for (std::size_t at = xml.find(tag); at != xml.npos; at = xml.find(tag)) {
    xml.remove_prefix(std::min(xml.find_first_not_of(space, at + tag.size()), xml.size()));
    if (xml.starts_with(cdata)) xml.remove_prefix(cdata.size());
    found.push_back(xml.substr(0, xml.find_first_of("<]")));
  }
  return found;
}

}  // namespace devknowledge::tool
