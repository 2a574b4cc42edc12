#pragma once

#include <optional>
#include <string>

#include "devknowledge/mirror.hpp"

namespace devknowledge::mirror {

inline const char* extension_of(const Form& form) { return form.json ? ".json" : ".md"; }

/// `page` without what the view and the mask leave out.
Document narrowed(Document page, const Form& form);

inline bool has_content(const Form& form) {
  return !narrowed({.content = "x"}, form).content.empty();
}

/// Markdown, or one line of JSON.
std::string render(const Document& page, const Form& form);

/// The fields that a file holds. Text that render() did not write is all content.
Document parse(const std::string& file, const Form& form);

/// What a page's file should hold, given what it holds now. A new update time or other line ends
/// change nothing. FAILED_PRECONDITION if that would lose fields, unless `may_lose_fields`.
Result<std::string> updated_file(const std::optional<std::string>& file, const Document& page,
                                 Form form, bool may_lose_fields);

}  // namespace devknowledge::mirror
