#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "devknowledge/query.hpp"
#include "filter_parser.hpp"

// The service's methods on any pages: their limits, views, masks, filters and paging.
namespace devknowledge::corpus {

/// The whole page of a resource name.
using ReadPage = std::function<Result<Document>(const std::string& name)>;

/// The best `limit` passages of the pages that pass `filter`, best first. A greater limit must only
/// add to the end.
using FindPassages = std::function<Result<std::vector<DocumentChunk>>(
    const std::string& text, const Predicate& filter, std::size_t limit)>;

/// Sets the length, and an empty URI or data source. The name must be a resource name.
void fill_in(Document& page);

Document basic_view(const Document& page);

Result<Reply> get_documents(const DocumentsQuery& query, const ReadPage& read);
Result<Reply> search(const SearchQuery& query, const FindPassages& find);

/// What to make an answer from.
Result<std::vector<DocumentChunk>> passages_for(const AnswerQuery& query, const FindPassages& find,
                                                std::size_t limit);
/// Adds `text` to an answer, with a citation of `source`.
void add_cited(std::string_view text, DocumentChunk source, Answer& answer);

}  // namespace devknowledge::corpus
