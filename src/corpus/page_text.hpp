#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "devknowledge/models.hpp"
#include "devknowledge/result.hpp"

// A page from the text of its file. No error names the file.
namespace devknowledge::corpus {

/// UTF-8 with line feeds, and without a byte order mark.
Result<std::string> read_text(const std::filesystem::path& path);

/// Markdown that a person may have written, with any YAML front matter.
Result<Document> from_markdown(std::string_view text);

/// Markdown that a mirror saved. Only front matter as a mirror writes it is taken off, since a page
/// may begin with its own.
Document from_saved_markdown(std::string text);

/// One line of a JSONL file.
Result<Document> from_json_line(std::string_view line);

/// `page` with a resource name, made from its own name or else from `fallback`.
Result<Document> named(Result<Document> page, const std::string& fallback);

}  // namespace devknowledge::corpus
