#include <memory>
#include <stop_token>
#include <utility>

#include "devknowledge/detail/runtime/worker.hpp"
#include "devknowledge/mirror.hpp"
#include "index.hpp"
#include "mirror/files.hpp"
#include "pages.hpp"
#include "text/text.hpp"

namespace devknowledge::mirror {
namespace {

constexpr std::size_t passages_in_an_answer = 5;

Result<Reply> read_pages(const Result<corpus::Folder>& folder, const DocumentsQuery& query) {
  if (!folder) return folder.status();
  return corpus::get_documents(
      query, [&folder](const std::string& name) { return page_named(*folder, name); });
}

Result<Reply> answer_with_passages(const AnswerQuery& query, const corpus::FindPassages& find) {
  const auto passages = corpus::passages_for(query, find, passages_in_an_answer);
  if (!passages) return passages.status();
  Answer answer{.text = "A mirror generates no answers. "};
  answer.text += passages->empty() ? "No passage matches the question."
                                   : "These passages match the question best.";
  for (const DocumentChunk& passage : *passages) {
    const Document& page = passage.document;
    answer.text += "\n\n==> ";
    if (!page.title.empty()) answer.text += one_line(page.title) + " | ";
    answer.text += one_line(page.uri) + " <==\n";
    const std::string& text = passage.content;
    corpus::add_cited(text.substr(0, text.find_last_not_of('\n') + 1), passage, answer);
  }
  query.fields.apply(answer);
  return answer;
}

class MirrorTransport final : public Transport {
 public:
  MirrorTransport(Runtime& runtime, fs::path root, const fs::path& spare_folder)
      : runtime_(runtime),
        root_(std::move(root)),
        folder_(root_),
        find_(indexed_search(root_, spare_folder, stop_.get_token())) {}
  ~MirrorTransport() override { stop_.request_stop(); }

  // The name keeps its replies apart from those of the service and of other mirrors in a store.
  Capabilities capabilities() const override { return {.name = "mirror " + to_text(root_)}; }

  // Indexing goes on when the attempt that began it is cancelled, since the next will need it.
  Pending send(const Attempt& attempt, std::function<void(Outcome)> done) override {
    const auto wanted = std::make_shared<std::function<void(Outcome)>>(std::move(done));
    const auto work = [this, query = attempt.query, still_wanted = std::weak_ptr(wanted)] {
      return still_wanted.expired() ? Status(StatusCode::Cancelled, "Nobody waits.") : serve(query);
    };
    detail::Worker& worker =
        std::holds_alternative<DocumentsQuery>(attempt.query) ? page_reader_ : searcher_;
    return worker.run<Result<Reply>>(
        runtime_, work, [wanted](Result<Reply> reply) { (*wanted)({std::move(reply)}); });
  }

 private:
  Result<Reply> serve(const Query& query) {
    if (const auto* pages = std::get_if<DocumentsQuery>(&query))
      return read_pages(folder_.current(), *pages);
    if (const auto* search = std::get_if<SearchQuery>(&query)) {
      return corpus::search(*search, find_);
    }
    if (const auto* answer = std::get_if<AnswerQuery>(&query)) {
      return answer_with_passages(*answer, find_);
    }
    return Status(StatusCode::Unimplemented, "A mirror has no tools.");
  }

  Runtime& runtime_;
  fs::path root_;
  KeptFolder folder_;  // Only page_reader_ uses it.
  std::stop_source stop_;
  corpus::FindPassages find_;
  // Two, so that no page waits for the index. They come last, since they use all the rest.
  detail::Worker page_reader_;
  detail::Worker searcher_;
};

}  // namespace

TransportFactory transport(const fs::path& folder, const fs::path& spare_folder) {
  return [=](Runtime& runtime,
             const Connection& /*connection*/) -> Result<std::unique_ptr<Transport>> {
    std::error_code error;
    fs::path root = fs::canonical(folder, error);
    if (error || !fs::is_directory(root, error)) {
      return Status(
          StatusCode::InvalidArgument,
          "There is no folder \"" + one_line(to_text(folder)) + "\" to read as a mirror.");
    }
    return std::unique_ptr<Transport>(
        std::make_unique<MirrorTransport>(runtime, std::move(root), spare_folder));
  };
}

ClientOptions client_options(const fs::path& folder, const fs::path& spare_folder) {
  // The key and the endpoint are never used. They keep the client from looking for real ones, and
  // from refusing a question for the lack of a key.
  return {.credentials = Credentials::api_key("unused-key-of-a-mirror"),
          .endpoint = "http://127.0.0.1:1",
          .transport = transport(folder, spare_folder),
          .attempt_timeout = Duration::max(),
          .answer_attempt_timeout = Duration::max(),
          .quota = std::nullopt,
          .cache = {.max_bytes = 0}};
}

}  // namespace devknowledge::mirror
