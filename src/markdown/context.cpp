#include <algorithm>
#include <chrono>
#include <memory>
#include <utility>

#include "devknowledge/markdown.hpp"
#include "packing.hpp"

namespace devknowledge::markdown {
namespace {

using Hits = std::vector<DocumentChunk>;
using Pages = std::vector<Result<Document>>;

constexpr std::size_t default_hits = 8;
constexpr std::chrono::seconds max_wait_for_pages(5);

// As many as one request holds.
std::vector<std::string> names_behind(const Hits& hits) {
  std::vector<std::string> names;
  for (const DocumentChunk& hit : hits) {
    const bool is_new = std::find(names.begin(), names.end(), hit.parent) == names.end();
    if (is_new && names.size() < max_batch_names) names.push_back(hit.parent);
  }
  return names;
}

Result<Context> assemble(const Result<Hits>& hits, Pages results, const Wishes& wishes) {
  std::vector<Document> pages;
  for (Result<Document>& page : results) {
    if (page.status().code() == StatusCode::Cancelled) return page.status();
    if (page) pages.push_back(std::move(*page));
  }
  Result<Context> packed = pack(*hits, std::move(pages), wishes);
  const auto has_text = [](const DocumentChunk& hit) { return !hit.content.empty(); };
  if (packed->passages.empty() && std::any_of(hits->begin(), hits->end(), has_text)) {
    return Status(StatusCode::InvalidArgument,
                  "A budget of " + std::to_string(wishes.max_bytes) + " bytes holds no passage.");
  }
  // and_then() makes it as stale and as old as each thing that it was made from.
  const auto keep_packed = [&packed](const auto& /*source*/) { return std::move(packed); };
  packed = hits.and_then(keep_packed);
  for (const Result<Document>& page : results) {
    if (page) packed = page.and_then(keep_packed);
  }
  return packed;
}

}  // namespace

Future<Context> context_async(const Client& client, SearchRequest question, std::size_t max_bytes,
                              const CallOptions& options, const std::string& language) {
  const Wishes wishes{max_bytes, question.data().text, language};
  const std::size_t limit = question.limit().value_or(default_hits);
  question.limit(limit).fields({});
  CallOptions steps = client.for_steps(options);
  const Promise<Context> promise;
  // The copy of the client goes before the caller can wake. Were it the last, the loop would end on
  // its own thread, perhaps as the process exits.
  auto widen = [=, copy = std::make_unique<Client>(client)](Result<SearchPage> page) mutable {
    if (!page) {
      copy.reset();
      return promise.set(page.status());
    }
    page->results.resize(std::min(page->results.size(), limit));
    const Result<Hits> hits = std::move(page).transform(&SearchPage::results);
    steps.timeout(max_wait_for_pages);
    Future<Pages> fetch = copy->batch_get_async(names_behind(*hits), steps);
    copy.reset();
    fetch.then(
        [=](Result<Pages> pages) { promise.set(assemble(hits, std::move(*pages), wishes)); });
  };
  client.search_page_async(std::move(question), steps).then(std::move(widen));
  return promise.future();
}

Result<Context> context(const Client& client, SearchRequest question, std::size_t max_bytes,
                        const CallOptions& options, const std::string& language) {
  return context_async(client, std::move(question), max_bytes, options, language).get();
}

}  // namespace devknowledge::markdown
