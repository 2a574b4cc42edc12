#include <filesystem>
#include <utility>

#include "../corpus/folder.hpp"
#include "../corpus/page_text.hpp"
#include "../text/lines.hpp"
#include "corpus.hpp"
#include "devknowledge/settings.hpp"

namespace devknowledge::testing {
namespace {

namespace fs = std::filesystem;

Status error_in(const std::string& place, const Status& status) {
  return {status.code(), detail::excerpt(place, 1000) + ": " + status.message()};
}

Result<std::vector<Document>> read_folder(const fs::path& root) {
  const Result<corpus::Folder> folder = corpus::Folder::open(root);
  if (!folder) return folder.status();
  const Result<std::vector<std::string>> paths = corpus::page_paths(root);
  if (!paths) return paths.status();
  std::vector<Document> documents;
  for (const std::string& path : *paths) {
    Result<Document> document = folder->read(path);
    if (document.status().code() == StatusCode::NotFound) continue;
    if (!document) return error_in(to_text(root / to_path(path)), document.status());
    documents.push_back(std::move(*document));
  }
  return documents;
}

Result<std::vector<Document>> read_jsonl(const std::string& path) {
  const Result<std::string> text = corpus::read_text(to_path(path));
  if (!text) return error_in(path, text.status());
  std::vector<Document> documents;
  std::string_view rest = *text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = detail::trim(take_line(rest));
    if (line.empty()) continue;
    Result<Document> document = corpus::from_json_line(line);
    const std::string uri = document ? document->uri : "";
    document = corpus::named(std::move(document), uri);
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
