#include "page_text.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "../text/files.hpp"
#include "../text/lines.hpp"
#include "devknowledge/detail/json/codec.hpp"
#include "devknowledge/json.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/utf8.hpp"

namespace devknowledge::corpus {
namespace {

using detail::Json;

// A YAML scalar on one line: plain, in single quotes, or in double quotes with JSON's escapes.
Json scalar(std::string_view text) {
  if (text.starts_with('"')) {
    if (Result<Json> quoted = detail::parse_json(std::string(text))) return std::move(*quoted);
  }
  if (text.size() < 2 || text.front() != '\'' || text.back() != '\'') return text;
  std::string value;
  for (std::size_t i = 1; i + 1 < text.size(); ++i) {
    value += text[i];
    if (text[i] == '\'') ++i;  // A quote inside is written twice.
  }
  return value;
}

// The value after a key's colon, and the indented lines of `rest` that continue it.
Json take_value(std::string_view first, std::string_view& rest) {
  std::string text(first.starts_with('>') || first.starts_with('|') ? "" : first);
  while (rest.starts_with(' ')) text += ' ' + std::string(detail::trim(take_line(rest)));
  return scalar(detail::trim(text));
}

// `subject` names the text in an error.
Result<Document> document_from(Json json, std::string_view subject) {
  const bool bad_time =
      !json["updateTime"].is_null() && !parse_timestamp(json["updateTime"].text());
  Result<Document> document = detail::Decoder::decode<Document>(json, subject);
  if (document) return document;
  return detail::invalid(document.status().message() +
                         (bad_time ? " Write it as 2026-01-31T12:00:00Z." : ""));
}

// Takes front matter off `text`. A block that sets no field of a document is part of the page.
Result<Document> take_front_matter(std::string_view& text) {
  std::string_view rest = text;
  if (detail::trim(take_line(rest)) != "---") return Document();
  Json::Object members;
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    if (detail::trim(line) == "---") {
      Result<Document> document = document_from(std::move(members), "The front matter");
      if (!document || *document == Document()) return document;
      // Other tools have their own use for this key.
      if (!document->name.starts_with("documents/")) document->name.clear();
      text = rest;
      return document;
    }
    if (const std::size_t colon = line.find(':'); colon != line.npos) {
      members.push_back({std::string(line.substr(0, colon)),
                         take_value(detail::trim(line.substr(colon + 1)), rest)});
    }
  }
  return Document();
}

// Each key that a mirror writes is a field, and each value is JSON.
std::optional<Document> take_own_front_matter(std::string_view& text) {
  constexpr std::array keys{
      "name", "uri", "title", "description", "dataSource", "updateTime", "contentLengthBytes"};
  std::string_view rest = text;
  if (take_line(rest) != "---") return std::nullopt;
  std::string members;
  for (std::string_view line = take_line(rest); line != "---"; line = take_line(rest)) {
    const std::string key(line.substr(0, line.find(':')));
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) return std::nullopt;
    members += members.empty() ? "\"" : ",\"";
    members += key + '"';
    members += line.substr(key.size());
  }
  Result<Document> page = from_json<Document>('{' + members + '}');
  if (!page) return std::nullopt;
  text = rest;
  return std::move(*page);
}

}  // namespace

Result<std::string> read_text(const std::filesystem::path& path) {
  const std::optional<std::string> text = file_bytes(path);
  if (!text) return Status(StatusCode::PermissionDenied, "The file cannot be read.");
  if (!detail::count_characters(*text)) return detail::invalid("The file is not UTF-8 text.");
  return with_unix_lines(std::string(without_bom(*text)));
}

Result<Document> from_markdown(std::string_view text) {
  Result<Document> page = take_front_matter(text);
  if (page) page->content = text;
  return page;
}

Document from_saved_markdown(std::string text) {
  std::string_view content = without_bom(text);
  std::optional<Document> page = take_own_front_matter(content);
  if (!page) return {.content = std::move(text)};
  page->content = content;
  return std::move(*page);
}

Result<Document> from_json_line(std::string_view line) {
  Result<Json> json = detail::parse_json(std::string(line), "The line");
  if (json) return document_from(std::move(*json), "The line");
  return detail::invalid(json.status().message() + " Each line must be one JSON object.");
}

Result<Document> named(Result<Document> page, const std::string& fallback) {
  if (!page) return page;
  Result<std::string> name = document_name(page->name.empty() ? fallback : page->name);
  if (!name) return name.status();
  page->name = std::move(*name);
  return page;
}

}  // namespace devknowledge::corpus
