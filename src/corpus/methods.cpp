#include "methods.hpp"

#include <algorithm>
#include <utility>

#include "devknowledge/names.hpp"

namespace devknowledge::corpus {
namespace {

constexpr int default_page_size = 5;

Status check_field(const std::string& field, std::string_view text) {
  const Status status = detail::check_text(field, text);
  return status.ok() ? status : bad_field(field, status.message());
}

// Ties a page token to its search, and holds characters that a careless URL would spoil.
std::string token_prefix(const SearchQuery& query) {
  return detail::digest(query.text + '\n' + query.filter) + "+/=";
}

Result<std::size_t> page_start(const SearchQuery& query) {
  if (query.page_token.empty()) return 0U;
  const std::string prefix = token_prefix(query);
  if (query.page_token.starts_with(prefix)) {
    const auto start = detail::parse_integer(query.page_token.substr(prefix.size())).value_or(0);
    if (start > 0) return static_cast<std::size_t>(start);
  }
  return bad_field("page_token", "The page token is not from this search.");
}

Result<std::vector<DocumentChunk>> find_filtered(const FindPassages& find, const std::string& text,
                                                 const std::string& filter, std::size_t limit) {
  if (!filter.empty()) {
    if (Status status = check_field("filter", filter); !status.ok()) return status;
  }
  const Result<Predicate> predicate = FilterParser::parse(filter);
  if (!predicate) return predicate.status();
  return find(text, *predicate, limit);
}

}  // namespace

void fill_in(Document& page) {
  const std::string address = page.name.substr(page.name.find('/') + 1);
  if (page.uri.empty()) page.uri = document_url(page.name);
  if (page.data_source.empty()) page.data_source = address.substr(0, address.find('/'));
  page.content_length_bytes = static_cast<std::int32_t>(page.content.size());
}

Document basic_view(const Document& page) {
  return {.name = page.name,
          .uri = page.uri,
          .description = page.description,
          .data_source = page.data_source,
          .title = page.title,
          .update_time = page.update_time,
          .view = DocumentView::Basic,
          .content_length_bytes = page.content_length_bytes};
}

Result<Reply> get_documents(const DocumentsQuery& query, const ReadPage& read) {
  if (query.names.empty() || query.names.size() > max_batch_names) {
    return bad_field("names", "A batch takes from 1 to 20 names.");
  }
  for (const std::string& name : query.names) {
    if (Status status = check_field("name", name); !status.ok()) return status;
    if (!name.starts_with("documents/")) return bad_field("name", "A name starts with documents/.");
  }
  std::vector<Document> documents;
  for (const std::string& name : query.names) {
    Result<Document> page = read(name);
    if (!page) return page.status();
    page->view = query.view == DocumentView::Unspecified ? DocumentView::Content : query.view;
    if (query.view == DocumentView::Basic) page->content.clear();
    query.fields.apply(*page);
    documents.push_back(std::move(*page));
  }
  return documents;
}

Result<Reply> search(const SearchQuery& query, const FindPassages& find) {
  if (Status status = check_field("query", query.text); !status.ok()) return status;
  if (query.page_size < 0) return bad_field("page_size", "The page size is negative.");
  const Result<std::size_t> start = page_start(query);
  if (!start) return start.status();
  const int size = query.page_size == 0 ? default_page_size : query.page_size;
  const std::size_t end = *start + static_cast<std::size_t>(std::min(size, max_page_size));
  auto hits = find_filtered(find, query.text, query.filter, end + 1);
  if (!hits) return hits.status();
  SearchPage page;
  for (std::size_t i = *start; i < std::min(end, hits->size()); ++i) {
    page.results.push_back(std::move((*hits)[i]));
  }
  if (hits->size() > end) page.next_page_token = token_prefix(query) + std::to_string(end);
  query.fields.apply(page);
  return page;
}

Result<std::vector<DocumentChunk>> passages_for(const AnswerQuery& query, const FindPassages& find,
                                                std::size_t limit) {
  // No limit is published for a question.
  if (detail::trim(query.text).empty()) return bad_field("query", "The query is empty.");
  return find_filtered(find, query.text, query.filter, limit);
}

void add_cited(std::string_view text, DocumentChunk source, Answer& answer) {
  const auto start = static_cast<std::int32_t>(answer.text.size());
  answer.text += text;
  answer.citations.push_back({start,
                              static_cast<std::int32_t>(answer.text.size()),
                              {{static_cast<std::int32_t>(answer.references.size())}}});
  source.id.clear();
  answer.references.push_back({{std::move(source)}});
}

}  // namespace devknowledge::corpus
