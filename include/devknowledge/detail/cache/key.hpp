#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "devknowledge/query.hpp"

// What tells one cached reply from another: its key and its shape.
namespace devknowledge::detail {

/// Names a search or an answer in the cache, as its name does a document. Empty for other queries.
inline std::string cache_key(const Query& query) {
  const auto part = [](const std::string& text) {
    return ' ' + std::to_string(text.size()) + ':' + text;
  };
  if (const auto* search = std::get_if<SearchQuery>(&query)) {
    return "search " + std::to_string(search->page_size) + part(search->text) +
           part(search->filter) + part(search->page_token);
  }
  const auto* answer = std::get_if<AnswerQuery>(&query);
  return answer != nullptr ? "answer" + part(answer->text) + part(answer->filter) : "";
}

/// How much of a reply is asked for, or held.
struct Shape {
  DocumentView view = DocumentView::Content;
  std::uint32_t fields = 0;  ///< As MaskBits::of(): 0 for all.

  static Shape of(const Query& query) {
    Shape shape;
    std::visit(
        [&shape](const auto& q) {
          if constexpr (requires { q.fields; }) shape.fields = MaskBits::of(q.fields);
          if constexpr (requires { q.view; }) {
            if (q.view != DocumentView::Unspecified) shape.view = q.view;
          }
        },
        query);
    return shape;
  }

  bool covers(Shape wanted) const {
    return (view == wanted.view || view == DocumentView::Full ||
            wanted.view == DocumentView::Basic) &&
           (fields == 0 || (wanted.fields != 0 && (wanted.fields & ~fields) == 0));
  }

  /// What both shapes hold, if anything.
  std::optional<Shape> common_with(Shape other) const {
    const bool basic = view == DocumentView::Basic || other.view == DocumentView::Basic;
    const DocumentView common_view = basic ? DocumentView::Basic : DocumentView::Content;
    if (fields == 0 || other.fields == 0) return Shape{common_view, fields | other.fields};
    if ((fields & other.fields) == 0) return std::nullopt;
    return Shape{common_view, fields & other.fields};
  }

  /// Cuts a wider reply down to what the service would have sent.
  void narrow(Reply& reply) const {
    if (auto* page = std::get_if<SearchPage>(&reply))
      MaskBits::to_mask<SearchPage>(fields).apply(*page);
    if (auto* answer = std::get_if<Answer>(&reply))
      MaskBits::to_mask<Answer>(fields).apply(*answer);
    if (auto* documents = std::get_if<std::vector<Document>>(&reply)) {
      for (Document& document : *documents) {
        if (view == DocumentView::Basic) std::string().swap(document.content);
        if (document.view != DocumentView::Unspecified) document.view = view;
        MaskBits::to_mask<Document>(fields).apply(document);
      }
    }
  }

  bool operator==(const Shape&) const = default;
};

}  // namespace devknowledge::detail
