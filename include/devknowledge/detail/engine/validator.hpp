#pragma once

#include <string>
#include <utility>
#include <variant>

#include "devknowledge/detail/json/json_value.hpp"
#include "devknowledge/filter.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/transport.hpp"

namespace devknowledge::detail {

/// Refuses a query that the service or the transport would, and adds the fields that the client
/// needs. Document names are checked apart, as each fails alone.
class Validator {
 public:
  static Status prepare(Query& query, const Capabilities& transport) {
    Validator validator(transport);
    std::visit([&validator](auto& q) { validator.check(q); }, query);
    return validator.problem_;
  }

 private:
  explicit Validator(const Capabilities& transport) : transport_(transport) {}

  void check(DocumentsQuery& query) {
    if (query.view < DocumentView::Unspecified || query.view > DocumentView::Content) {
      note(invalid("The document view is not one of DocumentView's values."));
    }
    need(query.view == DocumentView::Basic || query.view == DocumentView::Full, transport_.views,
         "a document view");
    mask(query.fields, fields::document.name);
  }

  void check(SearchQuery& query) {
    note(check_text("search query", query.text));
    filter(query.filter);
    if (query.page_size < 0) note(invalid("The page size is negative."));
    if (query.page_size > max_page_size) query.page_size = max_page_size;
    if (!query.page_token.empty()) note(check_text("page token", query.page_token, 8000));
    need(query.page_size != 0 || !query.page_token.empty(), transport_.paging,
         "a page size or page token");
    mask(query.fields, fields::search.next_page_token);
  }

  void check(AnswerQuery& query) {
    // The service publishes no limit for a question, so this one only stops the absurd.
    note(check_text("question", query.text, 100'000));
    filter(query.filter);
    need(!query.fields.empty(), transport_.masks, "a field mask");
  }

  void check(ToolListQuery& /*query*/) { need(true, transport_.tools, "tools"); }

  void check(ToolQuery& query) {
    need(true, transport_.tools, "tools");
    note(check_text("tool name", query.name));
    if (has_control(query.name)) note(invalid("The tool name holds a control character."));
    const Result<Json> arguments = parse_json(query.arguments);
    if (!arguments || arguments->as<Json::Object>() == nullptr) {
      note(invalid("A tool's arguments must be a JSON object, in UTF-8."));
    }
  }

  void filter(const std::string& text) {
    if (!text.empty()) note(check_text("filter", text));
    if (has_escaped_asterisk(text)) {
      note(with_code_advice(
          invalid("A filter cannot match a literal *, which the service reads as a wildcard."),
          "For a prefix, use filters::uri.starts_with()."));
    }
    need(!text.empty(), transport_.filters, "a filter");
  }

  template <class T>
  void mask(FieldMask<T>& wanted, FieldMask<T> needed) {
    need(!wanted.empty(), transport_.masks, "a field mask");
    wanted = wanted | needed;
  }

  void need(bool asked, bool offered, const char* what) {
    if (!asked || offered) return;
    note({StatusCode::Unimplemented, "The " + transport_.name + " transport cannot express " +
                                         what + ". Use another transport, or do without."});
  }

  void note(Status status) {
    if (problem_.ok()) problem_ = std::move(status);
  }

  const Capabilities& transport_;
  Status problem_;
};

}  // namespace devknowledge::detail
