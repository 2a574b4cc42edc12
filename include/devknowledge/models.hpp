#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "devknowledge/detail/base/enum_names.hpp"
#include "devknowledge/detail/base/text.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge {

/// How much of a document to return. The numbers are the service's.
enum class DocumentView {
  Unspecified = 0,  ///< In a request, Content. In a reply, absent or newer than this library.
  Basic = 1,        ///< All but `content`.
  Full = 2,         ///< Every field.
  Content = 3,      ///< Basic and `content`; today the same fields as Full.
};
constexpr std::string_view to_string(DocumentView value) {
  return detail::enum_name(value, {"Unspecified", "Basic", "Full", "Content"});
}

/// A page of documentation. A field that a view or mask left out is empty or zero.
struct Document {
  std::string name{};     ///< "documents/" and the URL without its scheme.
  std::string uri{};      ///< The URL.
  std::string content{};  ///< Markdown.
  std::string description{};
  std::string data_source{};  ///< The site, such as "docs.cloud.google.com".
  std::string title{};
  Timestamp update_time{};  ///< The epoch if the service did not say.
  DocumentView view = DocumentView::Unspecified;
  std::int32_t content_length_bytes = 0;

  bool operator==(const Document&) const = default;
};

/// A passage of a document: one search hit.
struct DocumentChunk {
  std::string parent{};  ///< The document's name, to pass to Client::get().
  std::string id{};      ///< Unique only inside the document, and not stable.
  std::string content{};
  Document document{};                      ///< The parent in the Basic view.
  std::optional<double> relevance_score{};  ///< From 0 to 1.

  bool operator==(const DocumentChunk&) const = default;
};

/// One page of search hits. Only an empty token means that there are no more.
struct SearchPage {
  std::vector<DocumentChunk> results{};
  std::string next_page_token{};

  bool operator==(const SearchPage&) const = default;
};

/// What supports a citation.
struct CitationSource {
  std::int32_t reference_index = 0;  ///< Into Answer::references; see Answer::sources().

  bool operator==(const CitationSource&) const = default;
};

/// A span of an answer's text, in UTF-8 bytes and half-open; see Answer::cited_text().
struct Citation {
  std::int32_t start_index = 0;
  std::int32_t end_index = 0;
  std::vector<CitationSource> sources{};

  bool operator==(const Citation&) const = default;
};

/// A reference to documentation.
struct DocumentReference {
  DocumentChunk document_chunk{};

  bool operator==(const DocumentReference&) const = default;
};

/// Something that an answer rests on.
struct AnswerReference {
  DocumentReference document_reference{};

  /// The passage referred to. Its `id` is empty.
  const DocumentChunk& chunk() const { return document_reference.document_chunk; }
  bool operator==(const AnswerReference&) const = default;
};

/// A generated answer.
struct Answer {
  std::string text{};
  std::vector<Citation> citations{};
  std::vector<AnswerReference> references{};

  /// The part of `text` that a citation covers. The span is cut to fit the text and widened to
  /// whole characters, so any offsets are safe. The view lives as long as `text`.
  std::string_view cited_text(const Citation& citation) const {
    const auto fit = [this](std::int32_t index) {
      const std::size_t at = index < 0 ? 0 : static_cast<std::size_t>(index);
      return at < text.size() ? at : text.size();
    };
    std::size_t start = fit(citation.start_index);
    std::size_t end = fit(citation.end_index);
    if (start >= end) return {};
    while (start > 0 && detail::is_continuation(text[start])) --start;
    while (end < text.size() && detail::is_continuation(text[end])) ++end;
    return std::string_view(text).substr(start, end - start);
  }

  /// The passages that support a citation, without those whose index is out of range.
  std::vector<DocumentChunk> sources(const Citation& citation) const {
    std::vector<DocumentChunk> chunks;
    for (const CitationSource& source : citation.sources) {
      const auto index = static_cast<std::size_t>(source.reference_index);
      if (index < references.size()) chunks.push_back(references[index].chunk());
    }
    return chunks;
  }

  bool operator==(const Answer&) const = default;
};

/// A tool that an MCP server offers.
struct Tool {
  std::string name{};
  std::string description{};
  std::string input_schema{};  ///< JSON text.

  bool operator==(const Tool&) const = default;
};

/// What an MCP tool returned.
struct ToolResult {
  std::string text{};        ///< Its text blocks, joined by line breaks.
  std::string structured{};  ///< Its `structuredContent` as JSON text; empty if it has none.

  bool operator==(const ToolResult&) const = default;
};

/// One line of JSON in the service's own spelling: camelCase names, and no empty or zero fields.
/// Bytes that are not UTF-8 become U+FFFD.
/// @{
std::string to_json(const Document& document);
std::string to_json(const DocumentChunk& chunk);
std::string to_json(const SearchPage& page);
std::string to_json(const Answer& answer);
/// @}

/// Prints those four as to_json() does.
template <class Traits, class Model>
requires std::is_same_v<Model, Document> || std::is_same_v<Model, DocumentChunk> ||
    std::is_same_v<Model, SearchPage> || std::is_same_v<Model, Answer>
        std::basic_ostream<char, Traits>
&operator<<(std::basic_ostream<char, Traits>& out, const Model& model) {
  return out << to_json(model);
}

/// Prints the span, such as "bytes 3 to 9".
template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const Citation& citation) {
  return out << "bytes " << citation.start_index << " to " << citation.end_index;
}

/// Prints the passage.
template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const AnswerReference& reference) {
  return out << reference.chunk();
}

/// Prints the name and the description.
template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const Tool& tool) {
  return out << tool.name << ": " << tool.description;
}

/// Prints the text.
template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const ToolResult& result) {
  return out << result.text;
}

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
