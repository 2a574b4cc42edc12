#include "library.hpp"

#include <utility>

#include "../text/lines.hpp"

namespace devknowledge::testing {
namespace {

enum class LineKind { Heading, Other };

// The first line of that kind in Markdown `text`, without a heading's marks.
std::string_view first_line(std::string_view text, LineKind wanted) {
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    const LineKind kind = line.starts_with('#') ? LineKind::Heading : LineKind::Other;
    const std::size_t start = line.find_first_not_of("# \t\r");
    if (kind == wanted && start != line.npos) return line.substr(start);
  }
  return {};
}

DocumentChunk chunk_of(const SearchIndex::Hit& hit) {
  const auto& [document, number, text] = *hit.passage;
  return {document->name, "c" + std::to_string(number + 1), std::string(text),
          corpus::basic_view(*document), hit.score};
}

void quote(const DocumentChunk& chunk, Answer& answer) {
  const std::string_view line = first_line(chunk.content, LineKind::Other);
  const std::size_t stop = line.find(". ");
  const std::string_view sentence = line.substr(0, stop == line.npos ? stop : stop + 1);
  if (!answer.text.empty()) answer.text += ' ';
  corpus::add_cited(line.empty() ? chunk.content : sentence, chunk, answer);
}

}  // namespace

void Library::add(Document document, Timestamp now) {
  corpus::fill_in(document);
  if (document.title.empty()) document.title = first_line(document.content, LineKind::Heading);
  if (document.title.empty()) document.title = document.name.substr(document.name.rfind('/') + 1);
  if (document.update_time == Timestamp()) {
    document.update_time = std::chrono::floor<std::chrono::seconds>(now);
  }
  index_.reset();
  Document& slot = corpus_[document.name];
  slot = std::move(document);
}

bool Library::remove(const std::string& name) {
  index_.reset();
  return corpus_.erase(name) > 0;
}

Result<Reply> Library::run(const DocumentsQuery& query) const {
  return corpus::get_documents(query, [this](const std::string& name) -> Result<Document> {
    if (corpus_.contains(name)) return corpus_.at(name);
    if (!name_missing_) return service_error(StatusCode::NotFound, "Document not found.");
    return service_error(StatusCode::NotFound, "Document not found: " + name,
                         {.resource_name = name});
  });
}

Result<Reply> Library::run(const SearchQuery& query) { return corpus::search(query, finder()); }

Result<Reply> Library::run(const AnswerQuery& query) {
  const auto passages = corpus::passages_for(query, finder(), 3);
  if (!passages) return passages.status();
  Answer answer;
  for (const DocumentChunk& passage : *passages) quote(passage, answer);
  if (passages->empty()) answer.text = "The documentation does not answer this question.";
  query.fields.apply(answer);
  return answer;
}

corpus::FindPassages Library::finder() {
  return [this](const std::string& text, const corpus::Predicate& filter, std::size_t limit) {
    if (!index_) index_.emplace(corpus_);
    std::vector<DocumentChunk> passages;
    for (const SearchIndex::Hit& hit : index_->find(text, filter, limit)) {
      passages.push_back(chunk_of(hit));
    }
    return passages;
  };
}

}  // namespace devknowledge::testing
