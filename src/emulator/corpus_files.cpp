#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "corpus.hpp"
#include "devknowledge/detail/json/codec.hpp"

#include "../text/lines.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/settings.hpp"
#include "devknowledge/utf8.hpp"

namespace devknowledge::testing {
namespace {

namespace fs = std::filesystem;
using detail::Json;

Status error_in(const std::string& place, const Status& status) {
  return {status.code(), detail::excerpt(place, 1000) + ": " + status.message()};
}

// The first line decides, so that a mirrored page keeps a stray CR of its own.
std::string with_unix_lines(std::string text) {
  if (text.find('\r') >= text.find('\n')) return text;
  std::size_t size = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[size++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(size);
  return text;
}

Result<std::string> read_text(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return Status(StatusCode::PermissionDenied, "The file cannot be read.");
  std::ostringstream buffer;
  buffer << file.rdbuf();
  std::string text = std::move(buffer).str();
  if (!detail::count_characters(text)) return detail::invalid("The file is not UTF-8 text.");
  return with_unix_lines(std::string(without_bom(text)));
}

// A YAML scalar on one line: plain, in single quotes, or in double quotes with JSON's escapes.
Json scalar(std::string_view text) {
  if (text.starts_with('"')) {
    if (Result<Json> quoted = detail::parse_json(std::string(text))) return std::move(*quoted);
  }
  if (text.size() < 2 || text.front() != '\'' || text.back() != '\'') return text;
  std::string value;
  for (std::size_t i = 1; i + 1 < text.size(); i += text[i] == '\'' ? 2U : 1U) value += text[i];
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

Result<Document> document_from_line(std::string_view line) {
  Result<Json> json = detail::parse_json(std::string(line), "The line");
  if (json) return document_from(std::move(*json), "The line");
  return detail::invalid(json.status().message() + " Each line must be one JSON object.");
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

Result<Document> named(Result<Document> document, const std::string& fallback) {
  if (!document) return document;
  Result<std::string> name = document_name(document->name.empty() ? fallback : document->name);
  if (!name) return name.status();
  document->name = std::move(*name);
  return document;
}

Result<Document> read_page(const fs::path& file, const fs::path& folder) {
  const Result<std::string> text = read_text(file);
  if (!text) return text.status();

  std::string_view content = *text;
  Result<Document> document = take_front_matter(content);
  if (document) document->content = content;
  const fs::path address = file.lexically_relative(folder).replace_extension();
  return named(std::move(document), "documents/" + to_text(address));
}

Result<std::vector<Document>> read_folder(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    if (to_text(entry->path().filename()).starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (detail::lower(to_text(entry->path().extension())) == ".md" &&
               entry->is_regular_file(ignored)) {
      files.push_back(entry->path());
    }
  }
  if (error) return error_in(to_text(folder), {StatusCode::PermissionDenied, error.message()});
  std::sort(files.begin(), files.end());
  std::vector<Document> documents;
  for (const fs::path& file : files) {
    Result<Document> document = read_page(file, folder);
    if (!document) return error_in(to_text(file), document.status());
    documents.push_back(std::move(*document));
  }
  return documents;
}

Result<std::vector<Document>> read_jsonl(const std::string& path) {
  const Result<std::string> text = read_text(to_path(path));
  if (!text) return error_in(path, text.status());
  std::vector<Document> documents;
  std::string_view rest = *text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = detail::trim(take_line(rest));
    if (line.empty()) continue;
    Result<Document> document = document_from_line(line);
    const std::string uri = document ? document->uri : "";
    document = named(std::move(document), uri);
    if (!document) return error_in(path + ':' + std::to_string(number), document.status());
    documents.push_back(std::move(*document));
  }
  return documents;
}

}  // namespace

Result<std::vector<Document>> read_documents(const std::string& path) {
  std::error_code error;
  const fs::file_status status = fs::status(to_path(path), error);
  if (error) return error_in(path, {StatusCode::NotFound, error.message() + '.'});
  return fs::is_directory(status) ? read_folder(to_path(path)) : read_jsonl(path);
}

}  // namespace devknowledge::testing
