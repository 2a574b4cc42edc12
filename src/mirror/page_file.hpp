#pragma once

#include <optional>
#include <string>

#include "devknowledge/field_mask.hpp"
#include "devknowledge/result.hpp"

namespace devknowledge::mirror {

/// How a page is written, to a file or to stdout.
struct Form {
  bool json = false;
  bool front_matter = false;
  DocumentView view = DocumentView::Unspecified;
  DocumentMask fields{};

  const char* extension() const { return json ? ".json" : ".md"; }
  /// `page` without what the view and the mask leave out.
  Document narrowed(Document page) const;
  bool has_content() const { return !narrowed({.content = "x"}).content.empty(); }
};

/// Markdown, or one line of JSON.
std::string render(const Document& page, const Form& form);

/// The fields that a file holds. Text that render() did not write is all content.
Document parse(const std::string& file, const Form& form);

/// What a page's file should hold, given what it holds now. A new update time or other line ends
/// change nothing. FAILED_PRECONDITION if that would lose fields, unless `may_lose_fields`.
Result<std::string> updated_file(const std::optional<std::string>& file, const Document& page,
                                 Form form, bool may_lose_fields);

}  // namespace devknowledge::mirror
