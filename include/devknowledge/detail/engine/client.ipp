#pragma once

#include "devknowledge/client.hpp"

#include <utility>

#include "devknowledge/detail/engine/typed_calls.hpp"

namespace devknowledge {
namespace detail {

// A blocking call may run the loop, and an observer there may drop the caller's Client. So the call
// holds the engine until the end of its statement.
struct BlockingCalls : TypedCalls {
  BlockingCalls(std::shared_ptr<Engine> engine, const CallOptions& options)
      : TypedCalls(*engine, options, Waiting::Blocks), held(std::move(engine)) {}
  std::shared_ptr<Engine> held;
};

// Work on the loop shares the engine too, so the clients keep a count of their own.
std::shared_ptr<Engine> start_engine(ClientOptions options) {
  const auto engine = std::make_shared<Engine>(std::move(options));
  return {engine.get(), [owner = engine](Engine* /*engine*/) mutable {
            std::exchange(owner, nullptr)->shut_down();
          }};
}

}  // namespace detail

RetryPolicy default_retry() { return ExponentialBackoff(); }

Client::Client() : Client(ClientOptions()) {}
Client::Client(ClientOptions options) : engine_(detail::start_engine(std::move(options))) {}

Status Client::status() const { return engine_->status(); }
bool Client::anonymous() const { return engine_->anonymous(); }
const Clock& Client::clock() const { return engine_->clock(); }
CallOptions Client::for_steps(CallOptions options) const {
  return engine_->for_steps(std::move(options));
}
Stats Client::stats() const { return engine_->stats(); }
Result<QuotaReport> Client::shared_quota() const { return engine_->shared_quota(); }

Future<Document> Client::get_async(GetRequest request, const CallOptions& options) const {
  return detail::TypedCalls(*engine_, options).one<Document>(std::move(request).data());
}

Result<Document> Client::get(GetRequest request, const CallOptions& options) const {
  return detail::BlockingCalls(engine_, options).one<Document>(std::move(request).data()).get();
}

Future<detail::Documents> Client::batch_get_async(BatchGetRequest request,
                                                  const CallOptions& options) const {
  return detail::TypedCalls(*engine_, options).many(std::move(request).data());
}

detail::Documents Client::batch_get(BatchGetRequest request, const CallOptions& options) const {
  return *detail::BlockingCalls(engine_, options).many(std::move(request).data()).get();
}

Progress Client::batch_get_each(BatchGetRequest request,
                                const std::function<void(Result<Document>, const Progress&)>& each,
                                const CallOptions& options) const {
  // `each` may drop this handle.
  const Client self = *this;
  return detail::TypedCalls(*self.engine_, options).stream(std::move(request).data(), each);
}

Range<DocumentChunk> Client::search(SearchRequest request, const CallOptions& options) const {
  return Range<DocumentChunk>(detail::HitSource(engine_, std::move(request), options));
}

Future<detail::Hits> Client::search_async(SearchRequest request, const CallOptions& options) const {
  return detail::TypedCalls(*engine_, options).all_hits(std::move(request));
}

Future<SearchPage> Client::search_page_async(SearchRequest request,
                                             const CallOptions& options) const {
  return detail::TypedCalls(*engine_, options).page(std::move(request));
}

Result<SearchPage> Client::search_page(SearchRequest request, const CallOptions& options) const {
  return detail::BlockingCalls(engine_, options).page(std::move(request)).get();
}

Future<detail::Documents> Client::search_documents_async(SearchRequest request,
                                                         const CallOptions& options) const {
  return detail::TypedCalls(*engine_, options).documents_behind(std::move(request));
}

Result<detail::Documents> Client::search_documents(SearchRequest request,
                                                   const CallOptions& options) const {
  return detail::BlockingCalls(engine_, options).documents_behind(std::move(request)).get();
}

Future<Answer> Client::answer_async(AnswerRequest request, const CallOptions& options) const {
  return detail::TypedCalls(*engine_, options).one<Answer>(std::move(request).data());
}

Result<Answer> Client::answer(AnswerRequest request, const CallOptions& options) const {
  return detail::BlockingCalls(engine_, options).one<Answer>(std::move(request).data()).get();
}

Future<std::vector<Tool>> Client::list_tools_async(const CallOptions& options) const {
  return detail::TypedCalls(*engine_, options).one<std::vector<Tool>>(ToolListQuery());
}

Result<std::vector<Tool>> Client::list_tools(const CallOptions& options) const {
  return detail::BlockingCalls(engine_, options).one<std::vector<Tool>>(ToolListQuery()).get();
}

Future<ToolResult> Client::call_tool_async(std::string name, std::string arguments,
                                           const CallOptions& options) const {
  return detail::TypedCalls(*engine_, options)
      .one<ToolResult>(ToolQuery{std::move(name), std::move(arguments)});
}

Result<ToolResult> Client::call_tool(std::string name, std::string arguments,
                                     const CallOptions& options) const {
  return detail::BlockingCalls(engine_, options)
      .one<ToolResult>(ToolQuery{std::move(name), std::move(arguments)})
      .get();
}

Status Client::check_credentials(const CallOptions& options) const {
  if (anonymous() && status().ok()) {
    return detail::bad_credentials("There are no credentials to check. " +
                                   std::string(detail::key_advice));
  }
  return search_page(SearchRequest("Google").limit(1),
                     CallOptions(options).cache(CacheMode::Bypass))
      .status();
}

}  // namespace devknowledge
