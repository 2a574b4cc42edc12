#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

// Words as a reader would match them. Only ASCII has letter case here, whatever the locale.
namespace devknowledge::markdown {

constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_small(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char as_small(char c) { return is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_word_byte(char c) {
  return is_small(c) || is_capital(c) || is_digit(c) || static_cast<unsigned char>(c) >= 0x80;
}

constexpr std::string_view trimmed(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// The parts of `text` between any of `separators`. None is empty.
inline std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t size = std::min(text.find_first_of(separators), text.size());
    if (size > 0) parts.push_back(text.substr(0, size));
    text.remove_prefix(std::min(size + 1, text.size()));
  }
  return parts;
}

/// Whether `word` is in `list`, whose words have spaces between them.
inline bool is_one_of(std::string_view word, std::string_view list) {
  const std::vector<std::string_view> words = split(list, " ");
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// The letters and digits of `text` in small letters, and any of `signs`.
inline std::string spelling(std::string_view text, std::string_view signs = {}) {
  std::string result;
  for (const char c : text) {
    if (is_word_byte(c) || signs.find(c) != signs.npos) result += as_small(c);
  }
  return result;
}

/// The form that "create", "creates", "creating" and "creation" share. It starts as the word does.
inline std::string stem(std::string_view word) {
  std::string text(word);
  std::transform(text.begin(), text.end(), text.begin(), as_small);
  const auto strip = [&text](std::initializer_list<std::string_view> endings) {
    for (const std::string_view ending : endings) {
      if (text.size() < ending.size() + 3 || !text.ends_with(ending)) continue;
      return text.resize(text.size() - ending.size());
    }
  };
  if (!text.ends_with("ss")) strip({"s"});
  strip({"ing", "ed", "ion", "e"});
  strip({"y", "i"});
  if (text.size() > 3 && is_small(text.back()) && text.back() == text[text.size() - 2]) {
    text.pop_back();
  }
  return text;
}

/// Calls `visit` with `word`, and with its parts if it is in camel case.
template <class Visit>
void visit_with_parts(std::string_view word, Visit& visit) {
  visit(word);
  std::size_t part = 0;
  for (std::size_t i = 1; i < word.size(); ++i) {
    if (!is_capital(word[i]) || !is_small(word[i - 1])) continue;
    visit(word.substr(part, i - part));
    part = i;
  }
  if (part > 0) visit(word.substr(part));
}

/// The size of the start of `text` that spells `signs`, with Markdown's escapes. Zero if none does.
constexpr std::size_t size_spelling(std::string_view text, std::string_view signs) {
  std::size_t at = 0;
  for (const char sign : signs) {
    const std::string_view entity = sign == '<' ? "&lt;" : sign == '>' ? "&gt;" : "&amp;";
    if (text.substr(at).starts_with('\\')) ++at;
    if ((sign == '<' || sign == '>' || sign == '&') && text.substr(at).starts_with(entity)) {
      at += entity.size();
    } else if (text.substr(at).starts_with(sign)) {
      ++at;
    } else {
      return 0;
    }
  }
  return at;
}

constexpr bool is_lone_sign(std::string_view text) {
  return text.size() == 1 && std::string_view("<>=%*+-/^~&|!?@$").find(text[0]) != text.npos;
}

/// Signs that are a word, and how many bytes they take in the text.
struct Signs {
  std::string_view word{};
  std::size_t size = 0;
};

/// A name such as "C#", or an operator, at the start of `text`. A single sign is usually markup, so
/// it counts only as code.
inline Signs signs_at(std::string_view text) {
  constexpr std::array<std::string_view, 21> words{"C++", "c++", "C#", "c#", "F#", "f#", "!=",
                                                   "<>",  "<=",  ">=", "==", "=>", "->", "||",
                                                   "&&",  "<<",  ">>", "|>", "::", "??", ":="};
  if (text.size() > 2 && text[0] == '`' && text[2] == '`' && is_lone_sign(text.substr(1, 1))) {
    return {text.substr(1, 1), 3};
  }
  const bool starts_plain_word = text.size() > 1 && is_word_byte(text[0]) && is_word_byte(text[1]);
  constexpr std::string_view first_bytes = "CcFf!<>=-|&:?\\";
  if (starts_plain_word || first_bytes.find(text[0]) == text.npos) return {};
  for (const std::string_view word : words) {
    if (const std::size_t size = size_spelling(text, word)) return {word, size};
  }
  return {};
}

/// Calls `visit` with each word of UTF-8 `text`. The targets of links are not words. A character of
/// three or four bytes is a word by itself, as it is a dash, a quote, an emoji, or of a script
/// without spaces.
template <class Visit>
void for_each_word(std::string_view text, Visit visit) {
  const auto is_wide = [](char c) { return static_cast<unsigned char>(c) >= 0xe0; };
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t begin = at;
    ++at;
    if (text[begin] == ' ') continue;
    if (const Signs signs = signs_at(text.substr(begin)); signs.size > 0) {
      visit(signs.word);
      at = begin + signs.size;
    } else if (is_wide(text[begin])) {
      const std::size_t size = static_cast<unsigned char>(text[begin]) >= 0xf0 ? 4 : 3;
      visit(text.substr(begin, size));
      at = begin + size;
    } else if (is_word_byte(text[begin])) {
      while (at < text.size() && is_word_byte(text[at]) && !is_wide(text[at])) ++at;
      visit_with_parts(text.substr(begin, at - begin), visit);
    } else if (text.substr(begin, 2) == "](") {
      while (at < text.size() && text[at] != ')' && text[at] > ' ') ++at;
    }
  }
}

}  // namespace devknowledge::markdown
