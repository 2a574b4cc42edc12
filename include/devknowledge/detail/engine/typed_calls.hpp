#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "devknowledge/client.hpp"
#include "devknowledge/detail/base/result_age.hpp"
#include "devknowledge/detail/engine/engine.hpp"
#include "devknowledge/detail/engine/pager.hpp"

// The Client's typed calls, as calls for the Engine.
namespace devknowledge::detail {

using Documents = std::vector<Result<Document>>;
using HeldResults = std::vector<HeldResult>;
using Hits = std::vector<DocumentChunk>;

/// The options of a call, with the deadline that all its steps share.
class TypedCalls {
 public:
  TypedCalls(Engine& engine, const CallOptions& options, Waiting waiting = Waiting::Async)
      : engine_(engine), options_(engine.for_steps(options)), waiting_(waiting) {}

  /// A query with one result.
  template <class T>
  Future<T> one(Query query) const {
    return submit<T>(std::move(query),
                     [](std::vector<Item>& items) { return items[0].result->take<T>(); });
  }

  Future<Documents> many(DocumentsQuery query) const {
    TypedCalls call = *this;
    if (!list_ && query.names.size() > max_batch_names)
      call.list_ = std::make_shared<ListProgress>();
    return call.submit<Documents>(std::move(query), [](std::vector<Item>& items) {
      Documents documents;
      documents.reserve(items.size());
      for (Item& item : items) documents.push_back(item.result->take<Document>());
      return documents;
    });
  }

  /// The limit lowers the page size. To cut the page instead would make its token skip hits.
  Future<SearchPage> page(SearchRequest request) const {
    const std::optional<std::size_t> limit = request.limit();
    if (!limit) return one<SearchPage>(std::move(request).data());
    const Promise<SearchPage> promise;
    if (*limit == 0) {
      promise.set(SearchPage());
      return promise.future();
    }
    SearchQuery query = Pager(std::move(request), engine_.capabilities()).query();
    if (std::cmp_greater(query.page_size, *limit)) query.page_size = static_cast<int>(*limit);
    one<SearchPage>(std::move(query)).then([promise, limit](Result<SearchPage> page) {
      // A transport without pages has no token to spoil.
      if (page && page->next_page_token.empty() && page->results.size() > *limit)
        page->results.resize(*limit);
      promise.set(std::move(page));
    });
    return promise.future();
  }

  Future<Hits> all_hits(SearchRequest request) const {
    const auto search = std::make_shared<Search>(
        Search{Pager(std::move(request), engine_.capabilities()), Hits(), {}});
    collect(search);
    return search->promise.future();
  }

  Future<Documents> documents_behind(SearchRequest request) const {
    constexpr std::size_t default_hits = 5;
    request.limit(request.limit().value_or(default_hits));
    // The update times cost little, and let the cache drop or renew its pages first.
    constexpr SearchMask lean{fields::search.results.parent,
                              fields::search.results.document.update_time};
    request.fields(engine_.capabilities().masks ? lean : SearchMask());
    const Promise<Documents> promise;
    all_hits(std::move(request)).then([next = later(), promise](Result<Hits> hits) {
      if (!hits) return promise.set(hits.status());
      std::vector<std::string> names = parents_of(*hits);
      next.many({std::move(names)})
          .then([promise, hits = std::move(hits)](Result<Documents> documents) {
            ResultAge::inherit(documents, hits);
            promise.set(std::move(documents));
          });
    });
    return promise.future();
  }

  /// Keeps a window of batches under way, and waits for the oldest.
  Progress stream(DocumentsQuery list,
                  const std::function<void(Result<Document>, const Progress&)>& each) const {
    constexpr std::size_t window = 20;
    Progress progress{.total = list.names.size()};
    TypedCalls parts = *this;
    if (options_.priority() == Priority::Auto && progress.total > max_batch_names)
      parts.options_.priority(Priority::Bulk);
    parts.list_ = std::make_shared<ListProgress>();
    std::deque<Future<HeldResults>> ahead;
    Status fatal = on_event_loop() ? would_block() : Status();
    for (std::size_t next = 0; progress.done < progress.total;) {
      while (fatal.ok() && ahead.size() < window && next < progress.total) {
        DocumentsQuery part{{}, list.view, list.fields};
        for (; next < progress.total && part.names.size() < max_batch_names; ++next) {
          part.names.push_back(std::move(list.names[next]));
        }
        parts.list_->names_to_come = progress.total - next;
        ahead.push_back(parts.many_held(std::move(part)));
      }
      HeldResults results = ahead.empty() ? HeldResults{fatal} : *ahead.front().get();
      if (!ahead.empty()) ahead.pop_front();
      for (HeldResult& held : results) {
        Result<Document> result = held.take<Document>();
        // A bad key or an outage would otherwise cost the rest of the list its quota and its time.
        if (scope_of(result.status()) == Scope::Client) fatal = result.status();
        ++progress.done;
        if (!result) ++progress.failed;
        each(std::move(result), progress);
      }
    }
    return progress;
  }

 private:
  struct Search {
    Pager pager;
    Result<Hits> hits;
    Promise<Hits> promise;
  };

  template <class T, class Convert>
  Future<T> submit(Query query, Convert convert) const {
    const Promise<T> promise;
    engine_.submit(
        {std::move(query), options_, options_.deadline(),
         [promise, convert](std::vector<Item>& items) { promise.set(convert(items)); }, list_},
        waiting_);
    return promise.future();
  }

  // The caller takes each in its turn. A copy that is made and freed on one thread, one page at a
  // time, keeps reusing the same memory.
  Future<HeldResults> many_held(DocumentsQuery query) const {
    return submit<HeldResults>(std::move(query), [](std::vector<Item>& items) {
      HeldResults results;
      results.reserve(items.size());
      for (Item& item : items) results.push_back(std::move(*item.result));
      return results;
    });
  }

  // For the steps that follow in a callback.
  TypedCalls later() const {
    TypedCalls next = *this;
    next.waiting_ = Waiting::Async;
    return next;
  }

  void collect(const std::shared_ptr<Search>& search) const {
    if (search->pager.done()) return search->promise.set(std::move(search->hits));
    one<SearchPage>(search->pager.query()).then([next = later(), search](Result<SearchPage> reply) {
      Result<SearchPage> page = search->pager.accept(std::move(reply));
      if (!page) return search->promise.set(page.status());
      std::move(page->results.begin(), page->results.end(), std::back_inserter(*search->hits));
      ResultAge::inherit(search->hits, page);
      next.collect(search);
    });
  }

  static std::vector<std::string> parents_of(const Hits& hits) {
    std::vector<std::string> names;
    std::unordered_set<std::string_view> seen;
    for (const DocumentChunk& hit : hits) {
      if (seen.insert(hit.parent).second) names.push_back(hit.parent);
    }
    return names;
  }

  // Later steps run on the event loop, which the engine outlives.
  Engine& engine_;
  CallOptions options_;
  Waiting waiting_;
  std::shared_ptr<ListProgress> list_;
};

/// The state of Client::search()'s range.
class HitSource {
 public:
  HitSource(std::shared_ptr<Engine> engine, SearchRequest request, CallOptions options)
      : engine_(std::move(engine)),
        options_(std::move(options)),
        pager_(std::move(request), engine_->capabilities()) {}

  std::optional<Result<DocumentChunk>> operator()() {
    if (!caller_) caller_.emplace(*engine_, options_, Waiting::Blocks);
    while (!page_ || next_ == page_->results.size()) {
      if (pager_.done()) return std::nullopt;
      next_ = 0;
      page_ = pager_.accept(caller_->one<SearchPage>(pager_.query()).get());
      if (!page_) return page_.status();
    }
    Result<DocumentChunk> hit = std::move(page_->results[next_++]);
    ResultAge::inherit(hit, page_);
    return hit;
  }

 private:
  std::shared_ptr<Engine> engine_;
  CallOptions options_;
  Pager pager_;
  std::optional<TypedCalls> caller_;
  Result<SearchPage> page_ = SearchPage();
  std::size_t next_ = 0;
};

}  // namespace devknowledge::detail
