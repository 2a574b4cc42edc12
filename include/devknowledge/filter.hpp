#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "devknowledge/detail/base/text.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge {

namespace detail {
template <class Value>
class FilterField;
}

/// A condition on documents, for search and answer. Compare the constants in
/// devknowledge::filters, and join the results with `&&`, `||` and `!`. These group as in C++,
/// although the service binds OR tighter than AND.
class Filter {
 public:
  /// No condition. Joining it to another filter gives that filter, so a loop can start from it.
  Filter() = default;
  /// A filter in the service's own syntax, sent as it is. Never build one from a user's text.
  explicit Filter(std::string_view text) : text_(detail::trim(text)) {}

  /// The text that is sent.
  const std::string& to_string() const { return text_; }
  bool empty() const { return text_.empty(); }

  /// Both must hold.
  friend Filter operator&&(Filter a, const Filter& b) { return join(std::move(a), b, Form::And); }
  /// Either must hold.
  friend Filter operator||(Filter a, const Filter& b) { return join(std::move(a), b, Form::Or); }
  /// It must not hold.
  friend Filter operator!(const Filter& filter) {
    if (filter.empty()) return filter;
    return {"NOT " + filter.operand_of(Form::Comparison), Form::Not};
  }

 private:
  template <class Value>
  friend class detail::FilterField;

  enum class Form { Raw, Comparison, Not, And, Or };

  Filter(std::string text, Form form) : text_(std::move(text)), form_(form) {}

  bool stands_bare_in(Form outer) const {
    return form_ == outer || form_ == Form::Comparison ||
           (form_ == Form::Not && outer != Form::Comparison);
  }

  std::string operand_of(Form outer) const {
    return stands_bare_in(outer) ? text_ : '(' + text_ + ')';
  }

  static Filter join(Filter a, const Filter& b, Form form) {
    if (a.empty()) return b;
    if (b.empty()) return a;
    return {a.operand_of(form) + (form == Form::And ? " AND " : " OR ") + b.operand_of(form), form};
  }

  std::string text_;
  Form form_ = Form::Raw;
};

namespace detail {

inline std::string filter_literal(std::int64_t number) { return std::to_string(number); }
inline std::string filter_literal(Timestamp time) { return '"' + format_timestamp(time) + '"'; }
inline std::string filter_literal(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '*') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

/// Whether a filter asks for a literal asterisk. The service documents no escape for it, and might
/// take it for a wildcard all the same.
constexpr bool has_escaped_asterisk(std::string_view filter) {
  for (std::size_t at = filter.find('\\'); at != filter.npos; at = filter.find('\\', at + 2)) {
    if (filter.substr(at + 1, 1) == "*") return true;
  }
  return false;
}

template <class Value>
class FilterField {
 public:
  explicit constexpr FilterField(std::string_view name) : name_(name) {}

  Filter operator==(Value value) const { return compare(" = ", value); }

 protected:
  Filter compare(std::string_view symbol, Value value) const {
    return comparison(symbol, filter_literal(value));
  }

  Filter comparison(std::string_view symbol, const std::string& literal) const {
    return {std::string(name_).append(symbol) + literal, Filter::Form::Comparison};
  }

 private:
  std::string_view name_;
};

struct TextField : FilterField<std::string_view> {
  using FilterField::FilterField;
  Filter operator!=(std::string_view value) const { return compare(" != ", value); }
};

struct UriField : TextField {
  using TextField::TextField;
  Filter starts_with(std::string_view prefix) const {
    std::string pattern = filter_literal(prefix);
    pattern.insert(pattern.size() - 1, 1, '*');
    return comparison(" = ", pattern);
  }
};

template <class Value>
struct OrderedField : FilterField<Value> {
  using FilterField<Value>::FilterField;
  // The service documents no != for times, and its sources disagree about sizes.
  Filter operator!=(Value value) const { return !(*this == value); }
  Filter operator<(Value value) const { return this->compare(" < ", value); }
  Filter operator<=(Value value) const { return this->compare(" <= ", value); }
  Filter operator>(Value value) const { return this->compare(" > ", value); }
  Filter operator>=(Value value) const { return this->compare(" >= ", value); }
};

}  // namespace detail

/// The fields that a Filter can test. Put the field on the left of the comparison. A value is
/// never a pattern: a call whose filter has `*` in one fails with INVALID_ARGUMENT.
namespace filters {

/// The site, such as "firebase.google.com": `==` and `!=` on the whole string.
inline constexpr detail::TextField data_source{"data_source"};
/// The URL with its "https://": `==` and `!=` on the whole string, and `uri.starts_with(prefix)`.
inline constexpr detail::UriField uri{"uri"};
/// Compares with a Timestamp.
inline constexpr detail::OrderedField<Timestamp> update_time{"update_time"};
/// Compares with an integer.
inline constexpr detail::OrderedField<std::int64_t> content_length_bytes{"content_length_bytes"};

/// The pages of any of `sources`; no condition if there are none. Each is a site, such as
/// "web.dev", or a page with all those below it, such as "docs.cloud.google.com/bigquery". It may
/// take any form that document_name() takes, and fails as that does.
inline Result<Filter> within(const std::vector<std::string>& sources) {
  Filter any;
  for (std::string_view source : sources) {
    if (source.ends_with("/*")) source.remove_suffix(1);
    const Result<std::string> name = document_name(source);
    if (!name) return name.status();
    const std::string address = name->substr(name->find('/') + 1);
    const std::string url = "https://" + address;
    const bool whole_site = !detail::contains(address, "/");
    any = std::move(any) ||
          (whole_site ? data_source == address : uri == url || uri.starts_with(url + '/'));
  }
  return any;
}

}  // namespace filters
}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
