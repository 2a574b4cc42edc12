#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <string>
#include <variant>
#include <vector>

#include "devknowledge/field_mask.hpp"
#include "devknowledge/models.hpp"

// Requests as plain data, in the form in which a Transport gets them.
namespace devknowledge {

/// The most names that one request takes.
inline constexpr std::size_t max_batch_names = 20;
/// The most hits that one request gives.
inline constexpr int max_page_size = 100;

/// documents.get for one name, or documents.batchGet for up to 20.
struct DocumentsQuery {
  std::vector<std::string> names{};
  DocumentView view = DocumentView::Unspecified;
  DocumentMask fields{};
};

/// documents.searchDocumentChunks.
struct SearchQuery {
  std::string text{};
  std::string filter{};
  int page_size = 0;  ///< 0 leaves it to the service.
  std::string page_token{};
  SearchMask fields{};
};

/// answerQuery.
struct AnswerQuery {
  std::string text{};
  std::string filter{};
  AnswerMask fields{};
};

/// MCP's tools/list.
struct ToolListQuery {};

/// MCP's tools/call.
struct ToolQuery {
  std::string name{};
  std::string arguments{};  ///< A JSON object, as text.
};

/// Any request.
using Query = std::variant<DocumentsQuery, SearchQuery, AnswerQuery, ToolListQuery, ToolQuery>;
/// The reply to the Query with the same index.
using Reply =
    std::variant<std::vector<Document>, SearchPage, Answer, std::vector<Tool>, ToolResult>;

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
