#include <vector>

#include "corpus/filter_parser.hpp"
#include "devknowledge/filter.hpp"
#include "fuzz.hpp"

namespace devknowledge::fuzz {
namespace {

/// A filter, and what C++ makes of the same expression for one document.
struct Condition {
  Filter filter;
  bool holds;
};

template <class Field, class Value>
Condition compare(const Field& field, char symbol, Value actual, Value wanted) {
  if constexpr (!std::is_same_v<Value, std::string_view>) {
    if (symbol == '<') return {field < wanted, actual < wanted};
    if (symbol == '>') return {field > wanted, actual > wanted};
    if (symbol == '[') return {field <= wanted, actual <= wanted};
    if (symbol == ']') return {field >= wanted, actual >= wanted};
  }
  if (symbol == '=') return {field == wanted, actual == wanted};
  return {field != wanted, actual != wanted};
}

// A line is a letter for the field, a symbol and the value.
Condition read_comparison(std::string_view line, const Document& document) {
  const std::string_view text = line.substr(2);
  const std::int64_t number = detail::parse_integer(text).value_or(0);
  if (line[0] == 'n') {
    return compare(filters::content_length_bytes, line[1],
                   std::int64_t{document.content_length_bytes}, number);
  }
  if (line[0] == 't') {
    return compare(filters::update_time, line[1], document.update_time,
                   Timestamp(Duration(number)));
  }
  return compare(filters::uri, line[1], std::string_view(document.uri), text);
}

// The first line is the document's URI; the others are an expression in reverse Polish notation.
void check_builder(std::string_view input) {
  const Document document{.uri = std::string(take_line(input)),
                          .update_time = Timestamp(Duration(7)),
                          .content_length_bytes = 7};
  std::vector<Condition> stack;
  for (int step = 0; step < 60 && !input.empty(); ++step) {
    const std::string_view line = take_line(input);
    if (line.size() >= 2) {
      stack.push_back(read_comparison(line, document));
    } else if (line == "!" && !stack.empty()) {
      stack.back() = {!stack.back().filter, !stack.back().holds};
    } else if (stack.size() >= 2) {
      const Condition b = stack.back();
      stack.pop_back();
      Condition& a = stack.back();
      a = line == "&" ? Condition{a.filter && b.filter, a.holds && b.holds}
                      : Condition{a.filter || b.filter, a.holds || b.holds};
    }
  }
  for (const Condition& condition : stack) {
    // The client refuses to send such a filter.
    if (detail::has_escaped_asterisk(condition.filter.to_string())) continue;
    const auto parsed = corpus::FilterParser::parse(condition.filter.to_string());
    REQUIRE(parsed && (*parsed)(document) == condition.holds);
  }
}

void check_raw(std::string_view text) {
  const auto parsed = corpus::FilterParser::parse(text);
  if (!parsed) return REQUIRE(is_printable(parsed.status().message()));
  if (Filter(text).empty() || std::count(text.begin(), text.end(), '(') > 60) return;
  const auto negated = corpus::FilterParser::parse((!Filter(text)).to_string());
  REQUIRE(negated && (*negated)(Document()) != (*parsed)(Document()));
}

}  // namespace

void check(std::string_view input) {
  check_builder(input);
  check_raw(input);
}

}  // namespace devknowledge::fuzz
