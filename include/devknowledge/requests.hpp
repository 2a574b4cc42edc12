#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "devknowledge/filter.hpp"
#include "devknowledge/query.hpp"

namespace devknowledge {
namespace detail {

template <class T>
concept Text = std::is_convertible_v<const T&, std::string_view>;

/// The setters that requests share. `Self` is the class that they return: by value
/// on a temporary, so that a reference to the end of a chain does not dangle.
template <class Self, class Data>
class RequestBase {
 public:
  /// Asks for these fields only. The client adds those that it needs itself.
  /// @{
  Self& fields(decltype(Data::fields) mask) & { return set(data_.fields, mask); }
  Self fields(decltype(Data::fields) mask) && { return std::move(fields(mask)); }
  /// @}
  /// The request as plain data.
  /// @{
  const Data& data() const& { return data_; }
  Data data() && { return std::move(data_); }
  /// @}

 protected:
  template <class Field, class Value>
  Self& set(Field& field, Value value) {
    field = std::move(value);
    return static_cast<Self&>(*this);
  }

  Data data_;
};

}  // namespace detail

/// A request for one document. A string converts to it.
class GetRequest : public detail::RequestBase<GetRequest, DocumentsQuery> {
 public:
  /// A resource name, a URL or a bare host/path; see document_name().
  template <detail::Text T>
  GetRequest(const T& name) {
    data_.names.emplace_back(std::string_view(name));
  }
  /// How much of the document to return.
  /// @{
  GetRequest& view(DocumentView wanted) & { return set(data_.view, wanted); }
  GetRequest view(DocumentView wanted) && { return std::move(view(wanted)); }
  /// @}
};

/// A request for any number of documents. A list of strings converts to it.
class BatchGetRequest : public detail::RequestBase<BatchGetRequest, DocumentsQuery> {
 public:
  /// Resource names, URLs or bare host/paths.
  /// @{
  BatchGetRequest(std::vector<std::string> names) { data_.names = std::move(names); }
  BatchGetRequest(std::initializer_list<std::string> names) { data_.names = names; }
  /// @}
  /// How much of each document to return.
  /// @{
  BatchGetRequest& view(DocumentView wanted) & { return set(data_.view, wanted); }
  BatchGetRequest view(DocumentView wanted) && { return std::move(view(wanted)); }
  /// @}
};

/// A search. A string converts to it.
class SearchRequest : public detail::RequestBase<SearchRequest, SearchQuery> {
 public:
  /// A query of up to 500 characters.
  template <detail::Text T>
  SearchRequest(const T& query) {
    data_.text = std::string_view(query);
  }
  /// Searches only the documents that match.
  /// @{
  SearchRequest& filter(const Filter& wanted) & { return set(data_.filter, wanted.to_string()); }
  SearchRequest filter(const Filter& wanted) && { return std::move(filter(wanted)); }
  /// @}
  /// Stops after this many hits, and picks the page size that spends the fewest requests.
  /// @{
  SearchRequest& limit(std::size_t hits) & { return set(limit_, hits); }
  SearchRequest limit(std::size_t hits) && { return std::move(limit(hits)); }
  /// @}
  /// Hits a request, up to 100. Prefer limit().
  /// @{
  SearchRequest& page_size(int hits) & { return set(data_.page_size, hits); }
  SearchRequest page_size(int hits) && { return std::move(page_size(hits)); }
  /// @}
  /// Continues from SearchPage::next_page_token.
  /// @{
  SearchRequest& page_token(std::string token) & { return set(data_.page_token, std::move(token)); }
  SearchRequest page_token(std::string token) && { return std::move(page_token(std::move(token))); }
  /// @}

  /// What limit() set.
  std::optional<std::size_t> limit() const { return limit_; }

 private:
  std::optional<std::size_t> limit_;
};

/// A question. A string converts to it.
class AnswerRequest : public detail::RequestBase<AnswerRequest, AnswerQuery> {
 public:
  /// The question.
  template <detail::Text T>
  AnswerRequest(const T& query) {
    data_.text = std::string_view(query);
  }
  /// Rests the answer only on the documents that match.
  /// @{
  AnswerRequest& filter(const Filter& wanted) & { return set(data_.filter, wanted.to_string()); }
  AnswerRequest filter(const Filter& wanted) && { return std::move(filter(wanted)); }
  /// @}
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
