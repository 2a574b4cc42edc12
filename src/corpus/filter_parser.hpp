#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "devknowledge/models.hpp"
#include "devknowledge/result.hpp"
#include "errors.hpp"

namespace devknowledge::corpus {

using Predicate = std::function<bool(const Document&)>;

/// The service's subset of AIP-160, in which OR binds tighter than AND.
/// Each rule returns an empty Predicate after an error.
class FilterParser {
 public:
  static Result<Predicate> parse(std::string_view text) {
    FilterParser parser(text);
    if (parser.rest_.empty()) return [](const Document&) { return true; };
    Predicate filter = parser.joined("AND", 0);
    if (filter && !parser.rest_.empty()) filter = parser.fail("AND or OR");
    if (filter) return filter;
    return bad_field("filter", "The filter is not valid: " + parser.problem_ + '.');
  }

 private:
  static constexpr int max_depth = 64;

  explicit FilterParser(std::string_view text) : rest_(detail::trim(text)) {}

  Predicate joined(std::string_view keyword, int depth) {
    const bool all = keyword == "AND";
    std::vector<Predicate> parts;
    do {
      if (!parts.emplace_back(all ? joined("OR", depth) : term(depth))) return {};
    } while (take_word(keyword));
    return [all, parts = std::move(parts)](const Document& document) {
      const auto holds = [&document](const Predicate& part) { return part(document); };
      return all ? std::all_of(parts.begin(), parts.end(), holds)
                 : std::any_of(parts.begin(), parts.end(), holds);
    };
  }

  Predicate term(int depth) {
    if (!take_word("NOT") && !take("-")) return simple(depth);
    Predicate inner = simple(depth);
    return inner ? Predicate(std::not_fn(std::move(inner))) : inner;
  }

  Predicate simple(int depth) {
    if (!take("(")) return comparison();
    if (depth == max_depth) return fail("at most 64 levels of parentheses");
    Predicate inner = joined("AND", depth + 1);
    return !inner || take(")") ? inner : fail("')'");
  }

  Predicate comparison() {
    if (take_word("data_source")) return compare(&Document::data_source, {"=", "!="});
    if (take_word("uri")) return compare(&Document::uri, {"=", "!="});
    if (take_word("update_time")) {
      return compare(&Document::update_time, {"=", "<=", ">=", "<", ">"});
    }
    if (take_word("content_length_bytes")) {
      return compare(&Document::content_length_bytes, {"=", "!=", "<=", ">=", "<", ">"});
    }
    return fail("data_source, uri, update_time or content_length_bytes");
  }

  template <class Field, class Value>
  static bool matches(const Field& field, const Value& value) {
    return field == value;
  }

  // Each * stands for any text, so each part between two of them takes its first occurrence.
  static bool matches(const std::string& field, const std::string& value) {
    std::string_view text = field;
    std::string_view pattern = value;
    std::size_t star = pattern.find('*');
    if (star == pattern.npos) return text == pattern;
    if (!text.starts_with(pattern.substr(0, star))) return false;
    for (; star != pattern.npos; star = pattern.find('*')) {
      const std::size_t at = text.find(pattern.substr(0, star));
      if (at == text.npos) return false;
      text.remove_prefix(at + star);
      pattern.remove_prefix(star + 1);
    }
    return text.ends_with(pattern);
  }

  template <class Field, class Value>
  static bool compares(const Field& field, std::string_view symbol, const Value& value) {
    if (symbol == "=") return matches(field, value);
    if (symbol == "!=") return !matches(field, value);
    if (symbol == "<") return field < value;
    if (symbol == "<=") return field <= value;
    if (symbol == ">") return field > value;
    return field >= value;
  }

  template <class Field>
  Predicate compare(Field Document::*field, std::initializer_list<std::string_view> symbols) {
    for (const std::string_view symbol : symbols) {
      if (!take(symbol)) continue;
      const auto value = literal(Field());
      if (!value) return {};
      return [field, symbol, value](const Document& document) {
        return compares(document.*field, symbol, *value);
      };
    }
    return fail("an operator that this field has");
  }

  std::optional<std::string> literal(const std::string& /*type*/) {
    std::string text;
    for (std::size_t i = 1; rest_.starts_with('"') && i < rest_.size(); ++i) {
      if (rest_[i] == '"') {
        skip(i + 1);
        return text;
      }
      if (rest_[i] == '\\' && i + 1 < rest_.size()) ++i;
      text += rest_[i];
    }
    fail("text in double quotes");
    return std::nullopt;
  }

  std::optional<Timestamp> literal(Timestamp /*type*/) {
    const std::string_view start = rest_;
    const std::optional<Timestamp> time = parse_timestamp(literal(std::string()).value_or(""));
    if (time) return time;
    rest_ = start;
    fail("an RFC 3339 time in double quotes");
    return std::nullopt;
  }

  std::optional<std::int64_t> literal(std::int32_t /*type*/) {
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("-0123456789"));
    const std::optional<std::int64_t> number = detail::parse_integer(digits);
    if (number) {
      skip(digits.size());
    } else {
      fail("an integer");
    }
    return number;
  }

  bool take_word(std::string_view word) {
    const char next = rest_.size() > word.size() ? rest_[word.size()] : ' ';
    return !detail::is_alnum(next) && next != '_' && take(word);
  }

  bool take(std::string_view symbol) {
    if (!rest_.starts_with(symbol)) return false;
    skip(symbol.size());
    return true;
  }

  void skip(std::size_t size) { rest_ = detail::trim(rest_.substr(size)); }

  Predicate fail(const std::string& expected) {
    problem_ = "expected " + expected +
               (rest_.empty() ? " at the end" : " at '" + detail::excerpt(rest_, 30) + '\'');
    return {};
  }

  std::string_view rest_;
  std::string problem_;
};

}  // namespace devknowledge::corpus
